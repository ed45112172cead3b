import { useState } from "preact/hooks";
import { useCall } from "../live";
import type { Check } from "../messages";
import { Await, Badge, Card, Empty, Page, Stat } from "../parts";

const ORDER = ["fail", "warn", "pass", "not_applicable"];

function CheckRow({ check }: { check: Check }) {
  return (
    <li>
      <div class="line">
        <span class="grow title">{check.summary}</span>
        <code class="dim">{check.name}</code>
        <Badge of={check.verdict} />
      </div>
      {!check.problems.length && <p class="dim">{check.detail}</p>}
      {check.problems.map((problem) => (
        <p key={problem.message}>
          {problem.message} <strong>{problem.recovery_hint}</strong>
        </p>
      ))}
    </li>
  );
}

function Report({ project }: { project: string }) {
  const report = useCall("doctor.run", { project }, { live: false });
  return (
    <Await on={report}>
      {({ checks, passed, warned, failed }) => (
        <>
          <div class="stats">
            <Stat label="Failed" value={failed} />
            <Stat label="Warnings" value={warned} />
            <Stat label="Passed" value={passed} />
          </div>
          <Card>
            <ul class="rows">
              {checks
                .toSorted((a, b) => ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict))
                .map((check) => (
                  <CheckRow key={check.name} check={check} />
                ))}
            </ul>
          </Card>
        </>
      )}
    </Await>
  );
}

export function Doctor({ local, project }: { local: boolean; project: string }) {
  const [round, setRound] = useState(0);
  const again = (
    <button type="button" onClick={() => setRound(round + 1)}>
      Check again
    </button>
  );
  return (
    <Page
      title="Doctor"
      note="Whether this computer is set up, and how to mend it."
      tools={local && again}
    >
      {local ? (
        <Report key={round} project={project} />
      ) : (
        <Card>
          <Empty title="The doctor examines a computer" command="yoke doctor">
            A server cannot see yours. Run it there, or open that computer's own workbench.
          </Empty>
        </Card>
      )}
    </Page>
  );
}
