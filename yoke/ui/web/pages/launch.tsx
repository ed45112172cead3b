import { useState } from "preact/hooks";
import { listed, setting, words } from "../format";
import { useAction, useCall } from "../live";
import type { Decision } from "../messages";
import {
  Alert,
  Await,
  Badge,
  Card,
  Facts,
  Field,
  Form,
  Page,
  Unknown,
  type Values,
} from "../parts";
import { go, href, param, setParams } from "../router";

const ROUTE = ["surface", "model", "reasoning_effort", "context_window", "work_kind", "machine"];

const routeOf = (values: Values) =>
  Object.fromEntries(ROUTE.map((name) => [name, values(name).trim()]));

function Chosen({ value, source }: { value: string | number | undefined; source: string }) {
  return (
    <>
      {value ? <strong>{setting(value)}</strong> : <Unknown>left to the agent</Unknown>}{" "}
      {value ? <span class="dim">{source}</span> : null}
    </>
  );
}

/** It has a step for every machine, so in a large fleet it waits until it is opened. */
function Steps({ route, small }: { route: object; small: boolean }) {
  const [open, setOpen] = useState(small);
  const explained = useCall("launches.preview", open ? { route, explain: true } : null);
  return (
    <details
      class="inset ruled"
      open={open}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>Step by step</summary>
      <ol class="steps dim">
        {explained.data?.explanation.map((step, index) => (
          <li key={index}>{step}</li>
        ))}
      </ol>
    </details>
  );
}

function Preview({ decision, route }: { decision: Decision; route: object }) {
  const chosen = decision.launchable ? decision.selection : undefined;
  return (
    <>
      <Alert problem={decision.refusal} />
      {chosen && (
        <Facts
          rows={{
            Machine: <strong>{listed(decision.machine_name, chosen.surface)}</strong>,
            Model: (
              <Chosen value={chosen.model || chosen.expected_model} source={chosen.model_source} />
            ),
            Effort: (
              <Chosen value={chosen.reasoning_effort} source={chosen.reasoning_effort_source} />
            ),
            Context: <Chosen value={chosen.context_window} source={chosen.context_window_source} />,
            "Paid by": words(decision.billing),
            Because: decision.placement_reason,
          }}
        />
      )}
      <ul class="rows ruled">
        {decision.candidates.slice(0, 8).map((candidate) => (
          <li key={listed(candidate.machine_id, candidate.surface, candidate.model)}>
            <div class="line">
              <span class="grow">
                {listed(candidate.machine_name, candidate.surface, candidate.model)}
              </span>
              {candidate.pool?.remaining_percent === undefined ? (
                <Unknown>quota unknown</Unknown>
              ) : (
                `${Math.ceil(candidate.pool.remaining_percent)}% left`
              )}
              <Badge of={candidate.verdict} />
            </div>
            {candidate.verdict !== "chosen" && <p class="dim">{candidate.reason}</p>}
          </li>
        ))}
      </ul>
      <Steps route={route} small={decision.omitted_candidates === 0} />
    </>
  );
}

export function NewLaunch({ project }: { project: string }) {
  const route = { ...routeOf(param), project };
  const preview = useCall("launches.preview", { route });
  const fleet = useCall("ui.fleet", {}, { live: false });
  const action = useAction();
  // Sending the form again after a lost reply starts no second worker.
  const [key] = useState(() => crypto.randomUUID());
  const surfaces = fleet.data?.entries.flatMap((entry) => entry.machine.heartbeat.surfaces) ?? [];
  const names = new Set(["", param("surface"), ...surfaces.map((surface) => surface.surface)]);
  const field = (name: string) => ({ name, value: param(name) });
  async function launch(values: Values) {
    const request = { task: values("task"), item: values("item").trim(), idempotency_key: key };
    const made = await action.run("launches.create", {
      ...request,
      route: { ...routeOf(values), project },
    });
    if (made) go(href("launches", made.id));
  }
  return (
    <Page
      title="New launch"
      note={`A worker in its own worktree of ${project}, with permissions bypassed.`}
    >
      <div class="split">
        <Card title="Task">
          <Form
            submit="Launch"
            action={action}
            onSubmit={launch}
            onChange={(values) => setParams(routeOf(values))}
          >
            <Field
              label="What should it do?"
              name="task"
              rows={7}
              hint="Describe the work, or name an item below."
            />
            <div class="pair">
              <Field label="Item" {...field("item")} hint={`${project}-1`} />
              <Field
                label="Kind of work"
                {...field("work_kind")}
                hint="normal"
                options={["", "simple", "difficult"]}
              />
              <Field
                label="Agent"
                {...field("surface")}
                hint="Most headroom"
                options={[...names]}
              />
              <Field label="Machine" {...field("machine")} hint="Any" />
              <Field label="Model" {...field("model")} hint="By the kind of work" />
              <Field label="Effort" {...field("reasoning_effort")} hint="Default" />
              <Field
                label="Context window"
                {...field("context_window")}
                hint="Default, or 200k or 1m"
              />
            </div>
          </Form>
        </Card>
        <Card title="Where it would run" aside="Live preview">
          <Await on={preview}>{(decision) => <Preview decision={decision} route={route} />}</Await>
        </Card>
      </div>
    </Page>
  );
}
