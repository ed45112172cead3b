import { useCall } from "../live";
import type { Need } from "../messages";
import { Alert, Await, Badge, Card, Command, Empty, Page, Stat, When } from "../parts";
import { href } from "../router";
import { Quotas } from "./fleet";
import { LaunchRows } from "./launches";
import { SessionRows } from "./sessions";

const SHOWN = 6;

function NeedRow({ need }: { need: Need }) {
  const session = need.session_ids?.[0];
  return (
    <li class="need">
      <div class="line">
        <Badge of={need.kind} />
        <span class="grow text">{need.text}</span>
        <When at={need.since} />
        {session && <a href={href("sessions", session)}>Open</a>}
      </div>
      <Command text={need.command} />
    </li>
  );
}

export function Home({ project }: { project: string }) {
  const ps = useCall("recall.ps");
  const report = useCall(
    "steering.report.get",
    project ? { project, without_machines: true } : null,
  );
  const launches = useCall("launches.list", { limit: SHOWN });
  const fleet = useCall("ui.fleet");
  const needs = [...(ps.data?.needs_you ?? []), ...(report.data?.alarms ?? [])];
  const inState = (state: string) => ps.data?.sessions.filter((s) => s.state === state).length;
  const tools = (
    <a class="button primary" href="/launch">
      New launch
    </a>
  );
  return (
    <Page title="Needs you" note="What is waiting on you, and what is under way." tools={tools}>
      <Card>
        <Alert problem={report.problem} />
        <Await on={ps}>
          {() =>
            needs.length ? (
              <ul class="rows">
                {needs.map((need) => (
                  <NeedRow key={need.text + need.command} need={need} />
                ))}
              </ul>
            ) : (
              <Empty title="Nothing needs you">
                A session that waits, a result or a stuck worker will show here.
              </Empty>
            )
          }
        </Await>
      </Card>
      <div class="stats">
        <Stat label="Sessions running" value={inState("running")} to="/sessions" />
        <Stat label="Sessions waiting" value={inState("waiting")} to="/sessions" />
        <Stat label="Sessions idle" value={inState("idle")} to="/sessions" />
        <Stat
          label="Machines online"
          value={fleet.data && `${fleet.data.live} of ${fleet.data.total}`}
          to="/fleet"
        />
      </div>
      <div class="split wide">
        <div class="stack">
          <Card title="Launches" aside={<a href="/launches">All</a>}>
            <Await on={launches}>{(list) => <LaunchRows launches={list.launches} />}</Await>
          </Card>
          {!!ps.data?.sessions.length && (
            <Card title="Open sessions" aside={<a href="/sessions">All</a>}>
              <SessionRows sessions={ps.data.sessions.slice(0, SHOWN)} />
            </Card>
          )}
        </div>
        <Card title="Quota" aside={<a href="/fleet">Fleet</a>}>
          <Await on={fleet}>{(page) => <Quotas entries={page.entries.slice(0, 3)} />}</Await>
        </Card>
      </div>
    </Page>
  );
}
