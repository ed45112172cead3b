import { Chart } from "../chart";
import { figure } from "../format";
import { useCall } from "../live";
import type { Results, Tokens } from "../messages";
import { Await, Card, Empty, Page, Stat, Table, Tabs } from "../parts";
import { href, numberParam, param } from "../router";

type Rows = Results["capture.usage"]["rows"];

const KINDS: [string, keyof Tokens][] = [
  ["Output", "output_tokens"],
  ["Input", "input_tokens"],
  ["Cache write", "cache_write_tokens"],
  ["Cache read", "cache_read_tokens"],
];
const SHOWN = 50;

function midnight(daysAgo: number): Date {
  const day = new Date();
  day.setDate(day.getDate() - daysAgo);
  day.setHours(0, 0, 0, 0);
  return day;
}

/** The store counts by the quarter of an hour, since only the browser knows where a day ends. */
function Days({ rows, days }: { rows: Rows; days: number }) {
  const [label, kind] = KINDS.find(([, name]) => name === param("tokens")) ?? [
    "Output",
    "output_tokens",
  ];
  const byDay = Map.groupBy(rows, (row) => new Date(Number(row.key) * 1000).setHours(0, 0, 0, 0));
  const starts = Array.from({ length: days }, (_, index) => midnight(days - 1 - index).getTime());
  const values = starts.map(
    (day) => byDay.get(day)?.reduce((sum, row) => sum + row.tokens[kind], 0) ?? 0,
  );
  return (
    <Chart
      label="Tokens by day"
      seconds={starts.map((ms) => ms / 1000)}
      series={[{ label, values }]}
      format={figure}
      bars
    />
  );
}

export function Usage() {
  const days = Math.max(1, Math.min(numberParam("days") || 30, 366));
  const since = midnight(days - 1).toISOString();
  const by = param("by") || "model";
  const daily = useCall("capture.usage", { by: "day", since });
  const grouped = useCall("capture.usage", { by, since });
  const totals = daily.data?.totals;
  const kinds = Object.fromEntries(KINDS.map(([label, name], index) => [label, index ? name : ""]));
  return (
    <Page
      title="Usage"
      note="Tokens of captured sessions, each response counted once."
      tools={<Tabs name="days" options={{ "7 days": "7", "30 days": "", "1 year": "365" }} />}
    >
      <div class="stats">
        {KINDS.map(([label, name]) => (
          <Stat key={name} label={label} value={totals && figure(totals[name])} />
        ))}
      </div>
      <Card title="By day" aside={<Tabs name="tokens" options={kinds} />}>
        <Await on={daily}>
          {({ rows }) =>
            rows.length ? (
              <Days rows={rows} days={days} />
            ) : (
              <Empty title="No usage in this time" command="yield login">
                Usage is counted from captured sessions.
              </Empty>
            )
          }
        </Await>
      </Card>
      <Card
        title="Breakdown"
        aside={<Tabs name="by" options={{ Model: "", Repository: "repo", Session: "session" }} />}
      >
        <Await on={grouped}>
          {({ rows }) => (
            <Table heads={["Name", ...KINDS.map(([label]) => label)]}>
              {rows.slice(0, SHOWN).map(({ key, title, tokens }) => (
                <tr key={key}>
                  <td class="main">{title ? <a href={href("sessions", key)}>{title}</a> : key}</td>
                  {KINDS.map(([, name]) => (
                    <td key={name}>{tokens[name].toLocaleString("en")}</td>
                  ))}
                </tr>
              ))}
            </Table>
          )}
        </Await>
      </Card>
    </Page>
  );
}
