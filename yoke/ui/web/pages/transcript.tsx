import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { countOf, listed } from "../format";
import { useCall } from "../live";
import type { CapturedSession, Entry, FileDiff } from "../messages";
import { Await, Badge, Page, When } from "../parts";
import { go, here, href, numberParam } from "../router";

const SHOWN_PATCH_LINES = 2000;

/** Its content is made only when it is opened. */
function Fold(props: {
  kind: string;
  summary: ComponentChildren;
  children: () => ComponentChildren;
}) {
  const [open, setOpen] = useState(false);
  return (
    <details class={props.kind} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.summary}</summary>
      {open && props.children()}
    </details>
  );
}

/** Text with its fenced and inline code set apart. Nothing else of Markdown is interpreted. */
export function Speech({ user, text }: { user: boolean; text: string }) {
  const inline = (prose: string) =>
    prose
      .split(/`([^`\n]+)`/)
      .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
  return (
    <div class={`speech text ${user ? "user" : ""}`}>
      {text
        .trim()
        .split(/^```.*\n?/m)
        .map((part, index) => (index % 2 ? <pre key={index}>{part}</pre> : inline(part)))}
    </div>
  );
}

function Tool({
  call,
  result,
  folder,
}: {
  folder: string;
  call: Entry;
  result: Entry | undefined;
}) {
  const summary = (
    <>
      <strong>{call.tool || (call.kind === "NOTICE" ? "Note" : "Result")}</strong>
      <code class="grow clip">
        {(folder ? call.text.replaceAll(`${folder}/`, "") : call.text).slice(0, 300)}
      </code>
      {result?.failed && <Badge of="failed" />}
    </>
  );
  return (
    <Fold kind="tool" summary={summary}>
      {() => (
        <>
          <pre>{call.input || call.text}</pre>
          {result?.text && <pre>{result.text}</pre>}
        </>
      )}
    </Fold>
  );
}

function Patch({ file, session }: { file: FileDiff; session: CapturedSession }) {
  const hunks = file.patch.indexOf("\n@@");
  const lines =
    hunks < 0
      ? []
      : file.patch
          .slice(hunks + 1)
          .replace(/\n$/, "")
          .split("\n");
  const kinds: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };
  const history = {
    path: file.path,
    root: session.repository_root || session.folder,
    repository: session.project,
  };
  return (
    <div class="patch">
      <div class="line">
        <code class="grow">{file.path}</code>
        {file.indirect && <Badge of="indirect" />}
        <span class="plus">+{file.added_lines}</span>
        <span class="minus">−{file.removed_lines}</span>
        <a href={href("files", "", history)}>History</a>
      </div>
      <pre>
        {lines.slice(0, SHOWN_PATCH_LINES).map((line, index) => (
          <span key={index} class={kinds[line.charAt(0)] ?? ""}>
            {line}
          </span>
        ))}
        {(file.too_large || lines.length > SHOWN_PATCH_LINES) && (
          <span class="hunk">Too long to show whole.</span>
        )}
        {file.binary && <span class="hunk">A binary file.</span>}
      </pre>
    </div>
  );
}

function Changes({ session, turn }: { session: CapturedSession; turn: number }) {
  const diff = useCall("snapshots.diff", { id: session.id, turn });
  return (
    <Await on={diff}>
      {({ files, more_files: more }) => (
        <>
          {files.map((file) => (
            <Patch key={file.path} file={file} session={session} />
          ))}
          {!files.length && <p class="dim inset">No file changed.</p>}
          {more > 0 && <p class="dim inset">And {countOf(more, "more file")}.</p>}
        </>
      )}
    </Await>
  );
}

function Turn({
  session,
  turn,
  entries,
}: {
  session: CapturedSession;
  turn: number;
  entries: Entry[];
}) {
  const ofKind = (kind: Entry["kind"]) =>
    new Map(entries.filter((entry) => entry.kind === kind).map((entry) => [entry.call_id, entry]));
  const [calls, results] = [ofKind("TOOL_CALL"), ofKind("TOOL_RESULT")];
  return (
    <section class="turn">
      <div class="line dim">
        <a href={here({ turn, offset: 0 })}>{turn ? `Turn ${turn}` : "Earlier"}</a>
        <hr class="grow" />
        <When at={entries[0]?.time_ms} />
      </div>
      {entries.map((entry, index) => {
        if (entry.kind === "USER" || entry.kind === "ASSISTANT") {
          return <Speech key={index} user={entry.kind === "USER"} text={entry.text} />;
        }
        if (entry.kind === "TOOL_RESULT" && calls.has(entry.call_id)) return null;
        return (
          <Tool
            key={index}
            call={entry}
            folder={session.folder}
            result={entry.kind === "TOOL_CALL" ? results.get(entry.call_id) : undefined}
          />
        );
      })}
      {turn > 0 && (
        <Fold kind="tool changes" summary={<strong>Changes in turn {turn}</strong>}>
          {() => <Changes session={session} turn={turn} />}
        </Fold>
      )}
    </section>
  );
}

export function Transcript({ id }: { id: string }) {
  const page = useCall("ui.transcript", {
    id,
    turn: numberParam("turn"),
    offset: numberParam("offset"),
  });
  return (
    <Await on={page}>
      {({ session, entries, next_offset: next }) => {
        const first = entries[0]?.turn ?? 0;
        const tools = (
          <>
            {first > 1 && (
              <a class="button" href={here({ turn: Math.max(1, first - 5), offset: 0 })}>
                Earlier
              </a>
            )}
            <input
              type="number"
              aria-label="Go to turn"
              placeholder="Turn"
              min={1}
              max={session.turn_count}
              onChange={(event) => go(here({ turn: event.currentTarget.value, offset: 0 }))}
            />
            <a class="button" href={here({ turn: session.turn_count, offset: 0 })}>
              Last turn
            </a>
          </>
        );
        const note = listed(
          session.harness,
          session.model,
          session.folder,
          session.branch,
          countOf(session.turn_count, "turn"),
        );
        return (
          <Page title={session.title || session.id} note={note} tools={tools}>
            <div class="card transcript">
              {[...Map.groupBy(entries, (entry) => entry.turn)].map(([turn, own]) => (
                <Turn key={turn} session={session} turn={turn} entries={own} />
              ))}
            </div>
            {next > 0 && (
              <a class="button more" href={here({ turn: 0, offset: next })}>
                Read on
              </a>
            )}
          </Page>
        );
      }}
    </Await>
  );
}
