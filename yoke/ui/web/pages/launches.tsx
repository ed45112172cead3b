import { countOf, listed, relative, setting } from "../format";
import { useAction, useCall } from "../live";
import type { Launch, ModelFacts, Run } from "../messages";
import {
  Alert,
  Await,
  Badge,
  Card,
  Empty,
  Facts,
  Page,
  Table,
  Tabs,
  Unknown,
  When,
} from "../parts";
import { here, href, numberParam, param } from "../router";

const ENDED = ["succeeded", "failed", "cancelled", "expired"];
const SHOWN_OUTPUT = 200_000;

const titleOf = (launch: Launch) => launch.title || launch.item || launch.id.slice(0, 8);
const modelOf = (facts?: ModelFacts) => listed(facts?.model, facts?.reasoning_effort);

const NoLaunches = () => (
  <Empty title="No launches">
    <a href="/launch">Give a task to a worker</a>, and follow it here.
  </Empty>
);

export function LaunchRows({ launches }: { launches: Launch[] }) {
  if (!launches.length) return <NoLaunches />;
  return (
    <ul class="rows">
      {launches.map((launch) => (
        <li key={launch.id}>
          <div class="line">
            <a class="grow clip title" href={href("launches", launch.id)}>
              {titleOf(launch)}
            </a>
            <Badge of={launch.state} />
          </div>
          <p class="dim">
            {listed(
              launch.item,
              launch.machine_name,
              launch.selection?.surface,
              launch.served?.model,
              relative(launch.created_at),
            )}
          </p>
        </li>
      ))}
    </ul>
  );
}

export function Launches() {
  const limit = numberParam("limit") || 50;
  const list = useCall("launches.list", { state: param("state"), limit });
  const tools = (
    <>
      <Tabs
        name="state"
        options={{ All: "", Running: "running", Succeeded: "succeeded", Failed: "failed" }}
      />
      <a class="button primary" href="/launch">
        New launch
      </a>
    </>
  );
  return (
    <Page
      title="Launches"
      note="What was asked, what was sent, and what the agent says it ran."
      tools={tools}
    >
      <Card>
        <Await on={list}>
          {({ launches }) =>
            launches.length ? (
              <Table
                heads={["Task", "State", "Asked", "Effective", "Served", "Machine", "Started"]}
              >
                {launches.map((launch) => (
                  <tr key={launch.id}>
                    <td class="main">
                      <a class="title" href={href("launches", launch.id)}>
                        {titleOf(launch)}
                      </a>
                    </td>
                    <td>
                      <Badge of={launch.state} />
                    </td>
                    <td>
                      {modelOf(launch.request) || launch.request?.work_kind || (
                        <Unknown>any</Unknown>
                      )}
                    </td>
                    <td>{modelOf(launch.selection) || <Unknown>default</Unknown>}</td>
                    <td>{modelOf(launch.served) || <Unknown />}</td>
                    <td>{launch.machine_name}</td>
                    <td>
                      <When at={launch.created_at} />
                    </td>
                  </tr>
                ))}
              </Table>
            ) : (
              <NoLaunches />
            )
          }
        </Await>
      </Card>
      {list.data?.more && limit < 1000 && (
        <a class="button more" href={here({ limit: Math.min(1000, limit * 4) })}>
          More launches
        </a>
      )}
    </Page>
  );
}

function Models({ launch }: { launch: Launch }) {
  const rows = { Model: "model", Effort: "reasoning_effort", Context: "context_window" } as const;
  return (
    <Table heads={["Setting", "Asked", "Effective", "Served"]}>
      {Object.entries(rows).map(([label, name]) => (
        <tr key={name}>
          <td class="dim">{label}</td>
          <td>{launch.request?.[name] || <Unknown>not asked</Unknown>}</td>
          <td title={launch.selection?.[`${name}_source`] ?? ""}>
            {setting(launch.selection?.[name]) || <Unknown>default</Unknown>}
          </td>
          <td>{setting(launch.served?.[name]) || <Unknown />}</td>
        </tr>
      ))}
    </Table>
  );
}

function Chain({ runs }: { runs: Run[] }) {
  return (
    <ol class="chain">
      {runs.map((run) => (
        <li key={run.id}>
          <div class="line">
            <strong class="grow">
              {listed(run.kind, run.machine_name, run.selection?.surface)}
            </strong>
            <When at={run.created_at} />
            <Badge of={run.state} />
          </div>
          <p class="dim">
            {listed(
              run.selection?.model,
              run.move?.reason || run.placement_reason,
              run.move?.resumes_at && `resumes ${relative(run.move.resumes_at)}`,
            )}
          </p>
          <p>{run.progress?.failure?.message}</p>
        </li>
      ))}
    </ol>
  );
}

function Output({ launch }: { launch: Launch }) {
  const every = ENDED.includes(launch.state) ? 0 : 2000;
  const logs = useCall("launches.logs", { launch: launch.id }, { live: false, every });
  return (
    <Card title="Output" aside={every ? "Following" : ""}>
      <Await on={logs}>
        {({ text }) => (
          <div class="output">
            <pre>
              {(text.length > SHOWN_OUTPUT ? `…${text.slice(-SHOWN_OUTPUT)}` : text) ||
                "Nothing yet."}
            </pre>
          </div>
        )}
      </Await>
    </Card>
  );
}

export function OneLaunch({ id }: { id: string }) {
  const loaded = useCall("launches.get", { launch: id }, { every: 2000 });
  const action = useAction();
  const button = (label: string, name: "launches.cancel" | "launches.retry") => (
    <button type="button" disabled={action.busy} onClick={() => action.run(name, { launch: id })}>
      {label}
    </button>
  );
  return (
    <Await on={loaded}>
      {(launch) => (
        <Page
          title={titleOf(launch)}
          note={listed(`Launch ${launch.id.slice(0, 8)}`, relative(launch.created_at))}
          tools={
            <>
              <Badge of={launch.state} />
              {!ENDED.includes(launch.state) && button("Cancel", "launches.cancel")}
              {["failed", "expired"].includes(launch.state) && button("Retry", "launches.retry")}
            </>
          }
        >
          <Alert problem={action.problem ?? launch.failure} />
          <div class="split">
            <Card title="Model">
              <Models launch={launch} />
            </Card>
            <Card title="Runs" aside="Each retry, wake and failover">
              <Chain runs={launch.runs} />
            </Card>
          </div>
          <Card title="Result">
            <Facts
              rows={{
                Answer: launch.answer && <span class="text">{launch.answer}</span>,
                Item: launch.item && <a href={href("board", launch.item)}>{launch.item}</a>,
                Branch: launch.branch && <code>{launch.branch}</code>,
                Folder: launch.directory && <code>{launch.directory}</code>,
                Changes:
                  launch.changes &&
                  listed(
                    countOf(launch.changes.commits, "commit"),
                    countOf(launch.changes.file_count, "file"),
                    launch.changes.files.join(", "),
                  ),
                Session: launch.session_id && (
                  <a href={href("sessions", launch.session_id)}>Read the transcript</a>
                ),
              }}
            />
          </Card>
          <Output launch={launch} />
        </Page>
      )}
    </Await>
  );
}
