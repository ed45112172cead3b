const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export const figure = (count: number): string => compact.format(count);

export const countOf = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const words = (code: string): string => code.replaceAll("_", " ");

export const listed = (...parts: (string | false | undefined)[]): string =>
  parts.filter(Boolean).join(" · ");

export const splitWords = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

/** "5-hour", as in "a 5-hour window". */
export function lasting(minutes: number): string {
  if (minutes % 1440 === 0) return `${minutes / 1440}-day`;
  return minutes % 60 ? `${minutes}-minute` : `${minutes / 60}-hour`;
}

/** A count of tokens is shortened; what was typed stays as it is. */
export const setting = (value?: string | number) =>
  typeof value === "number" ? figure(value) : value;

function span(minutes: number): string {
  if (minutes < 59.5) return `${Math.round(minutes)} min`;
  if (minutes < 48 * 60) return `${Math.round(minutes / 60)} h`;
  return `${Math.round(minutes / 1440)} days`;
}

export function relative(time: string | number): string {
  const minutes = (new Date(time).getTime() - Date.now()) / 60_000;
  if (Math.abs(minutes) < 1) return minutes > 0.1 ? "within a minute" : "just now";
  return minutes > 0 ? `in ${span(minutes)}` : `${span(-minutes)} ago`;
}

export const isPast = (time?: string): boolean => !!time && Date.parse(time) <= Date.now();
