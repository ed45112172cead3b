import { useCall } from "../live";
import type { Need } from "../messages";
import { Alert, Await, Badge, Card, Command, Empty, Page, Stat, When } from "../parts";
import { href, param } from "../router";
import { Quotas } from "./fleet";
import { LaunchRows } from "./launches";
import { SessionRows } from "./sessions";

const SHOWN = 4;
const NEEDS_SHOWN = 10;

/** Where a need is dealt with. An alarm's key is its kind and its subject. */
function actionOf(need: Need, project: string): [label: string, to: string] | undefined {
  const subject = need.key?.split(":")[1] ?? "";
  const session = need.session_ids?.[0];
  if (need.kind === "available_work")
    return ["Launch", href("launch", "", { item: subject, project })];
  if (need.kind === "stuck_launch") return ["Open launch", href("launches", subject)];
  if (subject.startsWith(`${project}-`)) return ["Open item", href("board", subject)];
  if (need.kind.startsWith("handoff")) return ["Open handoffs", "/handoffs"];
  return session ? ["Read session", href("sessions", session)] : undefined;
}

function NeedRow({ need, project }: { need: Need; project: string }) {
  const [label, to] = actionOf(need, project) ?? [];
  return (
    <li class="need">
      <div class="line">
        <span class="grow text">{need.text}</span>
        <When at={need.since} />
        <Badge of={need.kind} />
      </div>
      <div class="actions">
        <Command text={need.command} />
        {to && <a href={to}>{label} →</a>}
      </div>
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
          <Card
            title="Waiting on you"
            aside={
              needs.length > NEEDS_SHOWN && !param("all") ? (
                <a href="/?all=1">All {needs.length}</a>
              ) : (
                needs.length || ""
              )
            }
          >
            <Alert problem={report.problem} />
            <Await on={project && !report.data && !report.problem ? {} : ps}>
              {() =>
                needs.length ? (
                  <ul class="rows">
                    {(param("all") ? needs : needs.slice(0, NEEDS_SHOWN)).map((need) => (
                      <NeedRow key={need.text + need.command} need={need} project={project} />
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

          {!!ps.data?.sessions.length && (
            <Card title="Open sessions" aside={<a href="/sessions">All</a>}>
              <SessionRows sessions={ps.data.sessions.slice(0, SHOWN)} />
            </Card>
          )}
        </div>
        <div class="stack">
          <Card title="Launches" aside={<a href="/launches">All</a>}>
            <Await on={launches}>{(list) => <LaunchRows launches={list.launches} />}</Await>
          </Card>
          <Card title="Quota" aside={<a href="/fleet">Fleet</a>}>
            <Await on={fleet}>{(page) => <Quotas entries={page.entries.slice(0, 3)} />}</Await>
          </Card>
        </div>
      </div>
    </Page>
  );
}
