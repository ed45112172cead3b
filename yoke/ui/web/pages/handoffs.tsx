import { listed, relative } from "../format";
import { useAction, useCall } from "../live";
import type { Handoff } from "../messages";
import { Alert, Await, Badge, Card, Command, Empty, Facts, Page, Tabs, When } from "../parts";
import { href, param } from "../router";
import { Speech } from "./transcript";

const titleOf = (handoff: Handoff) =>
  handoff.task || handoff.title || `Handoff ${handoff.id.slice(0, 8)}`;

export function Handoffs() {
  const list = useCall("handoffs.list", { all: !!param("all") });
  return (
    <Page
      title="Handoffs"
      note="Conversations and their files, on the way to someone else."
      tools={<Tabs name="all" options={{ Open: "", All: "1" }} />}
    >
      <Card>
        <Await on={list}>
          {({ handoffs }) =>
            handoffs.length ? (
              <ul class="rows">
                {handoffs.map((handoff) => (
                  <li key={handoff.id}>
                    <div class="line">
                      <a class="grow clip title" href={href("y", handoff.id)}>
                        {titleOf(handoff)}
                      </a>
                      <Badge of={handoff.state} />
                    </div>
                    <p class="dim">
                      {listed(
                        `${handoff.giver} to ${handoff.to}`,
                        handoff.project,
                        relative(handoff.created_at),
                      )}
                    </p>
                  </li>
                ))}
              </ul>
            ) : (
              <Empty title="No handoffs" command='yield --task "Finish the tests"'>
                In a session's folder, hand its work to another agent, computer or person.
              </Empty>
            )
          }
        </Await>
      </Card>
    </Page>
  );
}

export function OneHandoff({ id }: { id: string }) {
  const loaded = useCall("handoffs.get", { link: id });
  const conversation = useCall(
    "handoffs.conversation",
    loaded.data ? { id: loaded.data.id, max_bytes: 100_000 } : null,
    { live: false },
  );
  const action = useAction();
  return (
    <Await on={loaded}>
      {(handoff) => (
        <Page
          title={titleOf(handoff)}
          note={`From ${handoff.giver} to ${handoff.to}`}
          tools={
            <>
              <Badge of={handoff.state} />
              {handoff.state === "open" && (
                <button
                  type="button"
                  disabled={action.busy}
                  onClick={() => action.run("handoffs.cancel", { link: id })}
                >
                  Cancel handoff
                </button>
              )}
            </>
          }
        >
          <Alert problem={action.problem} />
          <Card>
            <Facts
              rows={{
                Next: handoff.next_command && <Command text={handoff.next_command} />,
                Message: handoff.message && <span class="text">{handoff.message}</span>,
                Project: listed(handoff.project, handoff.branch),
                "Taken by": handoff.taker,
                Run: handoff.launch_id && (
                  <a href={href("launches", handoff.launch_id)}>Follow it</a>
                ),
                Given: <When at={handoff.created_at} />,
                Expires: <When at={handoff.expires_at} />,
              }}
            />
          </Card>
          {!!conversation.data?.messages.length && (
            <Card
              title="Conversation"
              aside={conversation.data.shortened && "Its start and its end"}
            >
              <div class="transcript turn">
                {conversation.data.messages.map((message, index) => (
                  <Speech key={index} user={message.from_user} text={message.text} />
                ))}
              </div>
            </Card>
          )}
        </Page>
      )}
    </Await>
  );
}
