import { useCall } from "../live";
import { Await, Badge, Card, Empty, Page, Table, Tabs, When } from "../parts";
import { here, href, param } from "../router";

export function Events() {
  const item = param("item");
  const page = useCall("events.query", {
    item,
    min_severity: param("severity") || "INFO",
    cursor: param("cursor"),
  });
  const levels = { Everything: "DEBUG", Notable: "", Warnings: "WARN" };
  return (
    <Page
      title="Events"
      note={item ? `What happened to ${item}.` : "What happened, newest first."}
      tools={<Tabs name="severity" options={levels} />}
    >
      <Card>
        <Await on={page}>
          {({ rows }) =>
            rows.length ? (
              <Table heads={["When", "Level", "Event", "Summary", "Item", "By"]}>
                {rows.map((event, index) => (
                  <tr key={index}>
                    <td>
                      <When at={event.at} />
                    </td>
                    <td>
                      <Badge of={event.severity} />
                    </td>
                    <td>{event.name}</td>
                    <td class="main">{event.summary}</td>
                    <td>{event.item && <a href={href("board", event.item)}>{event.item}</a>}</td>
                    <td class="dim">{event.account}</td>
                  </tr>
                ))}
              </Table>
            ) : (
              <Empty title="No such events">Claims, launches and messages are recorded here.</Empty>
            )
          }
        </Await>
      </Card>
      {page.data?.next_cursor && (
        <a class="button more" href={here({ cursor: page.data.next_cursor })}>
          Older events
        </a>
      )}
    </Page>
  );
}
