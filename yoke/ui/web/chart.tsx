import { useLayoutEffect, useRef } from "preact/hooks";
import Plot from "uplot";
import "uplot/dist/uPlot.min.css";

interface ChartProps {
  label: string;
  seconds: number[];
  series: { label: string; values: (number | null)[] }[];
  format: (value: number) => string;
  bars?: boolean;
  max?: number;
}

const HEIGHT = 220;
const HALF_DAY = 43_200;
const DAY_STEPS = [1, 2, 3, 7, 14, 30, 60, 180].map((days) => days * 2 * HALF_DAY);
const COLOURS = ["#14a394", "#7c6cf0", "#e0902b", "#e0567a", "#3b8fe0", "#8a9a3a"];

function tickLabel(second: number): string {
  const time = new Date(second * 1000);
  return time.getHours() || time.getMinutes()
    ? time.toLocaleString([], {
        weekday: "short",
        hour: "2-digit",
        minute: "2-digit",
        hour12: false,
      })
    : time.toLocaleDateString([], { day: "numeric", month: "short" });
}

export function Chart({ label, seconds, series, format, bars, max }: ChartProps) {
  const holder = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const element = holder.current;
    if (!element) return;
    const axis = {
      stroke: "#858c96",
      font: `12px ${getComputedStyle(element).fontFamily}`,
      ticks: { show: false },
      grid: { stroke: "#858c9626", width: 1 },
    };
    const margin = bars ? HALF_DAY : 60;
    const plot = new Plot(
      {
        width: element.clientWidth,
        height: HEIGHT,
        cursor: { y: false, drag: { x: false } },
        scales: {
          x: { range: (_, first, last) => [first - margin, last + margin] },
          y: { range: (_, __, most) => [0, max ?? (most || 1) * 1.1] },
        },
        axes: [
          {
            ...axis,
            grid: { show: false },
            space: 90,
            size: 30,
            ...(bars && { incrs: DAY_STEPS }),
            values: (_, ticks) => ticks.map(tickLabel),
          },
          { ...axis, values: (_, ticks) => ticks.map(format) },
        ],
        series: [
          { label: bars ? "Day" : "Time", value: (_, at) => (at === null ? "–" : tickLabel(at)) },
          ...series.map((line, index): Plot.Series => {
            const colour = COLOURS[index % COLOURS.length] ?? "";
            const shape = bars && Plot.paths.bars?.({ size: [0.7, 36], radius: 0.12 });
            return {
              label: line.label,
              stroke: colour,
              value: (_, value) => (value === null ? "–" : format(value)),
              ...(shape
                ? { paths: shape, fill: colour, width: 0, points: { show: false } }
                : { width: 2, spanGaps: true, points: { show: seconds.length < 8 } }),
            };
          }),
        ],
      },
      [seconds, ...series.map((line) => line.values)],
      element,
    );
    const sizes = new ResizeObserver(() =>
      plot.setSize({ width: element.clientWidth, height: HEIGHT }),
    );
    sizes.observe(element);
    return () => {
      sizes.disconnect();
      plot.destroy();
    };
  }, [JSON.stringify([seconds, series])]);
  return <figure class="chart" aria-label={label} ref={holder} />;
}
