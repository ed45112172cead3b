import { Chart } from "../chart";
import { countOf, isPast, lasting, listed, relative } from "../format";
import { useCall } from "../live";
import type { FleetEntry, MeterSample, MeterWindow, Surface } from "../messages";
import {
  Await,
  Badge,
  Bar,
  Card,
  Command,
  Empty,
  Page,
  Search,
  Table,
  Unknown,
  When,
} from "../parts";
import { here, href, numberParam, param } from "../router";

const PAYERS: Record<string, string> = { plan: "plan", api_key: "API key" };

const installed = (entry: FleetEntry) => entry.machine.heartbeat.surfaces.filter((s) => s.version);

const windowName = ({ scope, window_minutes: minutes }: MeterWindow) =>
  listed(scope !== "all" && scope, !!minutes && `${lasting(minutes)} window`) || "All models";

function Quota({ window }: { window: MeterWindow }) {
  const used = isPast(window.resets_at) ? undefined : window.used_percent;
  const left = used === undefined ? undefined : Math.max(0, 100 - used);
  const reset = isPast(window.resets_at) ? "has reset since it was read" : "";
  return (
    <div class="quota">
      <div class="line">
        <span class="grow">{windowName(window)}</span>
        <span class="dim">
          {reset || (window.resets_at && `resets ${relative(window.resets_at)}`)}
        </span>
        {left === undefined ? <Unknown /> : <strong>{Math.ceil(left)}% left</strong>}
      </div>
      <Bar left={left} label={windowName(window)} />
    </div>
  );
}

function SurfaceQuota({ surface, title }: { surface: Surface; title?: string }) {
  const { meter } = surface;
  const read = meter?.windows[0]?.observed_at;
  return (
    <div class="surface">
      <div class="line">
        <h3 class="grow">{listed(title, surface.surface)}</h3>
        {surface.version_below_floor && <Badge of="too_old" />}
        {surface.sign_in === "signed_out" && <Badge of="signed_out" />}
        {meter?.status === "stale" && <Badge of="stale" />}
        <span class="dim">{listed(PAYERS[surface.billing], read && `read ${relative(read)}`)}</span>
      </div>
      {surface.sign_in === "signed_out" && <Command text={surface.login_command} />}
      {meter?.refusals
        .filter((refusal) => !isPast(refusal.resets_at))
        .map((refusal) => (
          <p key={refusal.scope} class="line">
            <Badge of="exhausted" /> {refusal.scope}: refused <When at={refusal.refused_at} />
            {refusal.resets_at && `, resets ${relative(refusal.resets_at)}`}
          </p>
        ))}
      {meter?.windows.map((window) => (
        <Quota key={windowName(window)} window={window} />
      ))}
      {!meter?.windows.length && (
        <div class="quota">
          <div class="line">
            <span class="grow dim clip" title={meter?.reason ?? ""}>
              {meter?.reason || "No meter"}
            </span>
            <Unknown />
          </div>
          <Bar left={undefined} label="Quota" />
        </div>
      )}
    </div>
  );
}

const NoAgents = () => (
  <Empty title="No agent has been found" command="yoke relay start">
    Install an agent's command line and sign in to it. The relay reports the rest.
  </Empty>
);

export function Quotas({ entries }: { entries: FleetEntry[] }) {
  const all = entries.flatMap((entry) =>
    installed(entry).map((surface) => {
      const { name, machine_id: id } = entry.machine.heartbeat;
      const title = entries.length > 1 ? name : "";
      return <SurfaceQuota key={id + surface.surface} surface={surface} title={title} />;
    }),
  );
  return all.length ? all : <NoAgents />;
}

function describe({ machine, here: own }: FleetEntry): string {
  const lanes = machine.heartbeat.capacity?.max_worker_lanes;
  return listed(
    own && "This computer",
    machine.borrowed && "Granted to you",
    lanes
      ? `${machine.live_lanes} of ${countOf(lanes, "lane")} busy`
      : `${machine.live_lanes} working`,
    machine.seen_at && `seen ${relative(machine.seen_at)}`,
  );
}

const Presence = ({ entry }: { entry: FleetEntry }) => (
  <Badge of={entry.live ? "online" : "offline"} />
);

export function Fleet() {
  const fleet = useCall("ui.fleet", { name_contains: param("q"), offset: numberParam("offset") });
  const note = fleet.data && `${countOf(fleet.data.total, "machine")}, ${fleet.data.live} online`;
  return (
    <Page title="Fleet" note={note} tools={<Search label="Find a machine" />}>
      <Await on={fleet}>
        {({ entries, next_offset }) => (
          <>
            {!entries.length && (
              <Empty title="No machines" command={param("q") ? "" : "yoke relay start"}>
                {param("q") ? "None has such a name." : "A computer shows once its relay runs."}
              </Empty>
            )}
            <div class="grid">
              {entries.map((entry) => {
                const { name, machine_id: id } = entry.machine.heartbeat;
                return (
                  <Card
                    key={id}
                    title={<a href={href("fleet", id)}>{name}</a>}
                    aside={<Presence entry={entry} />}
                  >
                    <p class="dim inset">{describe(entry)}</p>
                    <Quotas entries={[entry]} />
                  </Card>
                );
              })}
            </div>
            {next_offset > 0 && (
              <a class="button more" href={here({ offset: next_offset })}>
                More machines
              </a>
            )}
          </>
        )}
      </Await>
    </Page>
  );
}

function History({ samples }: { samples: MeterSample[] }) {
  if (!samples.length)
    return <Empty title="No readings yet">They show once a meter is read.</Empty>;
  const second = (sample: MeterSample) => Math.round(Date.parse(sample.observed_at) / 1000);
  const seconds = [...new Set(samples.map(second))].sort((a, b) => a - b);
  const pools = Map.groupBy(samples, (sample) => listed(sample.surface, windowName(sample)));
  const series = [...pools].map(([label, own]) => {
    const left = new Map(own.map((s) => [second(s), Math.max(0, 100 - s.used_percent)]));
    return { label, values: seconds.map((at) => left.get(at) ?? null) };
  });
  const percent = (value: number) => `${Math.round(value)}%`;
  return <Chart label="Quota left" seconds={seconds} series={series} format={percent} max={100} />;
}

function Models({ surface: { surface, version, listing } }: { surface: Surface }) {
  const aside = (
    <>
      <When at={listing?.observed_at} /> <Badge of={listing?.status || "unknown"} />
    </>
  );
  return (
    <Card title={`Models of ${surface} ${version}`} aside={aside}>
      {listing?.status !== "ok" && (
        <p class="dim inset">{listing?.reason || "They have not been read."}</p>
      )}
      {!!listing?.models.length && (
        <Table heads={["Model", "Description"]}>
          {listing.models.map((model) => (
            <tr key={model.model}>
              <td class="tight">
                <code>{model.model}</code> {model.is_default && <Badge of="default" />}
              </td>
              <td class="dim">
                {listed(model.description, model.replaced_by && `replaced by ${model.replaced_by}`)}
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}

export function Machine({ id }: { id: string }) {
  const fleet = useCall("ui.fleet", { machine: id });
  const history = useCall("machines.meter_history", { machine: id });
  return (
    <Await on={fleet}>
      {({ entries: [entry] }) =>
        entry && (
          <Page
            title={entry.machine.heartbeat.name}
            note={describe(entry)}
            tools={<Presence entry={entry} />}
          >
            <div class="split wide">
              <Card title="Quota left" aside="Last 7 days">
                <Await on={history}>{({ samples }) => <History samples={samples} />}</Await>
              </Card>
              <Card title="Now">
                <Quotas entries={[entry]} />
              </Card>
            </div>
            {installed(entry).map((surface) => (
              <Models key={surface.surface} surface={surface} />
            ))}
          </Page>
        )
      }
    </Await>
  );
}
