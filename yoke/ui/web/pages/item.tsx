import { useState } from "preact/hooks";
import { listed, splitWords } from "../format";
import { useAction, useCall } from "../live";
import type { Item } from "../messages";
import { Await, Badge, Card, Facts, Field, Form, Page, Unknown, type Values, When } from "../parts";
import { here, href, param, setParams } from "../router";
import { holderOf, PRIORITIES } from "./board";

const STATUSES = ["idea", "implementing", "reviewing", "done", "cancelled"];

function Editor(props: { item: Item }) {
  // Only what was changed here is sent, so that an agent's edit meanwhile survives.
  const [item] = useState(props.item);
  const action = useAction();
  const before = item.dependencies.map((first) => first.ref);
  async function save(values: Values) {
    const changed = (["title", "body", "status", "priority"] as const).filter(
      (name) => values(name) !== item[name].replaceAll("\r\n", "\n"),
    );
    const after = splitWords(values("depends_on").toUpperCase());
    const block = values("block").trim();
    const changes = {
      ...Object.fromEntries(changed.map((name) => [name, values(name)])),
      ...(block !== item.blocked_reason && (block ? { block } : { unblock: true })),
      ...(values("note") && { note: values("note") }),
      ...(after.join() !== before.join() && {
        depends_on: after.filter((ref) => !before.includes(ref)),
        drop_dependency: before.filter((ref) => !after.includes(ref)),
      }),
    };
    const unchanged = Object.keys(changes).length === 0;
    if (unchanged || (await action.run("items.update", { item: item.ref, ...changes }))) {
      setParams({ edit: "" });
    }
  }
  return (
    <Card title="Edit" aside={<a href={here({ edit: "" })}>Close</a>}>
      <Form submit="Save" action={action} onSubmit={save}>
        <Field label="Title" name="title" value={item.title} required />
        <Field label="Description" name="body" value={item.body} rows={8} />
        <div class="pair">
          <Field label="Status" name="status" value={item.status} options={STATUSES} />
          <Field label="Priority" name="priority" value={item.priority} options={PRIORITIES} />
          <Field label="Depends on" name="depends_on" value={before.join(", ")} />
          <Field label="Blocked because" name="block" value={item.blocked_reason} />
        </div>
        <Field label="Progress note" name="note" />
      </Form>
    </Card>
  );
}

function Composer({ title, to }: { title: string; to: object }) {
  const action = useAction();
  const [delivery, setDelivery] = useState("");
  async function send(values: Values, form: HTMLFormElement) {
    const mail = await action.run("messages.send", { ...to, text: values("text") });
    setDelivery(mail ? `Sent. ${mail.delivery}` : "");
    if (mail) form.reset();
  }
  return (
    <Card title={title}>
      <Form submit="Send" action={action} onSubmit={send}>
        <Field label="Message" name="text" rows={3} required />
        <output class="dim">{delivery}</output>
      </Form>
    </Card>
  );
}

function Details({ item }: { item: Item }) {
  const link = (ref: string) => <a href={href("board", ref)}>{ref}</a>;
  const waits = item.dependencies.map((first) => (
    <p key={first.ref}>
      {link(first.ref)} {first.title} <Badge of={first.met ? "met" : first.status} />
    </p>
  ));
  const unblocks = item.dependants.map((ref) => <p key={ref}>{link(ref)}</p>);
  return (
    <Card title="Details">
      <Facts
        rows={{
          Status: <Badge of={item.status} />,
          Priority: listed(item.priority, item.frozen && "frozen"),
          Holder: holderOf(item) ?? <Unknown>nobody</Unknown>,
          Blocked: item.blocked_reason,
          Branch: item.branch && <code>{item.branch}</code>,
          "Depends on": waits.length > 0 && waits,
          Unblocks: unblocks.length > 0 && unblocks,
          Updated: <When at={item.updated_at} />,
        }}
      />
    </Card>
  );
}

export function OneItem({ id }: { id: string }) {
  const loaded = useCall("items.get", { item: id });
  const tools = (
    <>
      <a class="button" href={href("events", "", { item: id })}>
        Events
      </a>
      <a class="button" href={here({ edit: 1 })}>
        Edit
      </a>
      <a
        class="button primary"
        href={href("launch", "", { item: id, project: id.replace(/-\d+$/, "") })}
      >
        Launch a worker
      </a>
    </>
  );
  return (
    <Await on={loaded}>
      {(item) => (
        <Page title={item.title} note={item.ref} tools={tools}>
          <div class="split wide">
            <div class="stack">
              {param("edit") ? (
                <Editor item={item} />
              ) : (
                <Card title="Description">
                  <p class="inset text">{item.body || <Unknown>None yet.</Unknown>}</p>
                </Card>
              )}
              {item.progress.length > 0 && (
                <Card title="Progress">
                  <ol class="chain">
                    {item.progress.map((entry) => (
                      <li key={entry.at + entry.text}>
                        <p class="dim">
                          {entry.author} · <When at={entry.at} />
                        </p>
                        <p class="text">{entry.text}</p>
                      </li>
                    ))}
                  </ol>
                </Card>
              )}
            </div>
            <div class="stack">
              <Details item={item} />
              <Composer title="Write to its holder" to={{ item: item.ref }} />
            </div>
          </div>
        </Page>
      )}
    </Await>
  );
}
