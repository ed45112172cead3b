import { listed, splitWords } from "../format";
import { useAction, useCall } from "../live";
import type { Frontier, Item, LaneName } from "../messages";
import { Await, Badge, Card, Empty, Field, Form, Page, Search, type Values } from "../parts";
import { go, here, href, numberParam, param } from "../router";

const LANES: [LaneName, string][] = [
  ["runnable", "Ready"],
  ["waiting", "Waiting"],
  ["claimed", "In progress"],
  ["reviewing", "In review"],
  ["blocked", "Blocked"],
  ["frozen", "Frozen"],
  ["unmerged", "To merge"],
  ["finished", "Done"],
];
const ALWAYS_SHOWN: LaneName[] = ["runnable", "claimed", "reviewing"];
const IN_LANE = 20;

export const PRIORITIES = ["high", "medium", "low"];

export const holderOf = ({ claim }: Item) =>
  claim && listed(claim.account, claim.session_id.slice(0, 8), claim.liveness);

function Ticket({ item }: { item: Item }) {
  const unmet = item.dependencies.filter((first) => !first.met).map((first) => first.ref);
  return (
    <a class="ticket" href={href("board", item.ref)}>
      <span class="line">
        <span class="grow dim">{item.ref}</span>
        {item.priority !== "medium" && <Badge of={item.priority} />}
      </span>
      <span class="title">{item.title}</span>
      <span class="dim">
        {listed(
          item.claim && `held by ${holderOf(item)}`,
          item.blocked_reason,
          unmet.length > 0 && `after ${unmet.join(", ")}`,
          item.unblocks > 0 && `unblocks ${item.unblocks}`,
        )}
      </span>
    </a>
  );
}

function Lanes({ frontier }: { frontier: Frontier }) {
  if (LANES.every(([name]) => !frontier[name]?.total)) {
    return (
      <Card>
        <Empty title="No items yet">
          <a href={here({ new: 1 })}>File the first one</a>. Agents claim items, so no two do the
          same work.
        </Empty>
      </Card>
    );
  }
  const next = numberParam("offset") + IN_LANE;
  return (
    <div class="lanes">
      {LANES.map(([name, label]) => {
        const { total = 0, items = [] } = frontier[name] ?? {};
        if (!total && !ALWAYS_SHOWN.includes(name)) return null;
        return (
          <section key={name} class={`lane ${name}`} aria-label={label}>
            <h2>
              {label} <span class="dim">{total.toLocaleString("en")}</span>
            </h2>
            {items.map((item) => (
              <Ticket key={item.ref} item={item} />
            ))}
            {total > next && <a href={here({ offset: next })}>Next {IN_LANE}</a>}
          </section>
        );
      })}
    </div>
  );
}

function NewItem({ project }: { project: string }) {
  const action = useAction();
  async function create(values: Values) {
    const item = await action.run("items.create", {
      project,
      title: values("title"),
      body: values("body"),
      priority: values("priority"),
      depends_on: splitWords(values("depends_on")),
    });
    if (item) go(href("board", item.ref));
  }
  return (
    <Card title="New item" aside={<a href={here({ new: "" })}>Close</a>}>
      <Form submit="Create item" action={action} onSubmit={create}>
        <Field label="Title" name="title" required />
        <Field label="Description" name="body" rows={4} />
        <div class="pair">
          <Field label="Priority" name="priority" value="medium" options={PRIORITIES} />
          <Field label="Depends on" name="depends_on" hint={`${project}-1, ${project}-2`} />
        </div>
      </Form>
    </Card>
  );
}

export function Board({ project }: { project: string }) {
  const words = splitWords(param("q"));
  const lanes = { project, limit: IN_LANE, offset: numberParam("offset"), with_finished: true };
  const frontier = useCall("frontier.list", words.length ? null : lanes);
  const found = useCall("items.search", words.length ? { words, filter: { project } } : null);
  const tools = (
    <>
      <Search label="Find an item" />
      <a class="button primary" href={here({ new: 1 })}>
        New item
      </a>
    </>
  );
  return (
    <Page
      title="Board"
      note={`The items of ${project}, in the order to take them up.`}
      tools={tools}
    >
      {param("new") && <NewItem project={project} />}
      {words.length ? (
        <Await on={found}>
          {({ items }) => (
            <div class="grid">
              {items.map((item) => (
                <Ticket key={item.ref} item={item} />
              ))}
              {!items.length && <Empty title="No item matches">Try fewer words.</Empty>}
            </div>
          )}
        </Await>
      ) : (
        <Await on={frontier}>{(data) => <Lanes frontier={data} />}</Await>
      )}
    </Page>
  );
}
