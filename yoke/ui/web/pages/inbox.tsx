import { useAction, useCall } from "../live";
import { Alert, Await, Badge, Card, Command, Empty, Page, Tabs, When } from "../parts";
import { param } from "../router";

export function Inbox() {
  const inbox = useCall("inbox.list", { all: !!param("all") });
  const action = useAction();
  return (
    <Page
      title="Inbox"
      note="Results, warnings and messages for you."
      tools={<Tabs name="all" options={{ Unread: "", All: "1" }} />}
    >
      <Alert problem={action.problem} />
      <Card>
        <Await on={inbox}>
          {({ entries }) =>
            entries.length ? (
              <ul class="rows">
                {entries.map((entry) => (
                  <li key={entry.id} class="need">
                    <div class="line">
                      <Badge of={entry.needs_you && !entry.resolved ? "needs_you" : entry.kind} />
                      <span class="grow text">{entry.text}</span>
                      <When at={entry.created_at} />
                      {!entry.read && (
                        <button
                          type="button"
                          onClick={() => action.run("inbox.ack", { ids: [entry.id] })}
                        >
                          Mark read
                        </button>
                      )}
                    </div>
                    {!entry.resolved && <Command text={entry.command} />}
                  </li>
                ))}
              </ul>
            ) : (
              <Empty title="Nothing unread">
                You hear here when a handoff ends, or two sessions write one file.
              </Empty>
            )
          }
        </Await>
      </Card>
    </Page>
  );
}
