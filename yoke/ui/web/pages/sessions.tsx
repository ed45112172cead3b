import { countOf, listed, relative, splitWords } from "../format";
import { useCall } from "../live";
import type { RecalledSession } from "../messages";
import { Await, Badge, Card, Empty, Page, Search, When } from "../parts";
import { here, href, numberParam, param } from "../router";

const IN_PAGE = 50;

export function SessionRows({ sessions }: { sessions: RecalledSession[] }) {
  return (
    <ul class="rows">
      {sessions.map(({ match, ...session }) => (
        <li key={session.id}>
          <div class="line">
            <a
              class="grow clip title"
              href={href("sessions", match?.subagent_id || session.id, { turn: match?.turn ?? 0 })}
            >
              {session.title || session.id}
            </a>
            <Badge of={session.state} />
          </div>
          {match?.excerpt && <p class="clip">{match.excerpt}</p>}
          <p class="dim clip">
            {listed(
              session.agent,
              session.repository || session.folder,
              session.branch,
              session.machine,
              countOf(session.turn_count, "turn"),
              session.active_at && relative(session.active_at),
            )}
          </p>
        </li>
      ))}
    </ul>
  );
}

export function Sessions() {
  const words = splitWords(param("q"));
  const offset = numberParam("offset");
  const found = useCall(
    words.length ? "recall.search" : "ui.latest_sessions",
    words.length ? { words, limit: 20 } : { offset },
  );
  const empty = words.length ? (
    <Empty title="No session matches">Describe the work in other words, or name a file.</Empty>
  ) : (
    <Empty title="No sessions are captured" command="yield login">
      Turn capture on, and every session of your agents shows here.
    </Empty>
  );
  return (
    <Page
      title="Sessions"
      note="Every agent, on every computer."
      tools={<Search label="Describe the work" />}
    >
      <Card>
        <Await on={found}>
          {({ sessions }) => (sessions.length ? <SessionRows sessions={sessions} /> : empty)}
        </Await>
      </Card>
      {found.data?.sessions.length === IN_PAGE && (
        <a class="button more" href={here({ offset: offset + IN_PAGE })}>
          Older sessions
        </a>
      )}
    </Page>
  );
}

export function FileHistory() {
  const [path, root, repository] = [param("path"), param("root"), param("repository")];
  const request = {
    path,
    root,
    projects: repository ? [repository] : [],
    explain: true,
    limit: 100,
  };
  const history = useCall("snapshots.file_history", root ? request : null);
  const none = <Empty title="No history">Open a file from a turn's changes in a session.</Empty>;
  return (
    <Page title={path || "File history"} note={root && `The turns that changed it in ${root}`}>
      <Card>
        {root ? (
          <Await on={history}>
            {({ turns, older_turns: older }) => (
              <ol class="chain">
                {turns.map((turn) => (
                  <li key={listed(turn.session_id, turn.path) + turn.turn}>
                    <div class="line">
                      <a
                        class="grow clip title"
                        href={href("sessions", turn.session_id, { turn: turn.turn })}
                      >
                        {listed(turn.title, `turn ${turn.turn}`)}
                      </a>
                      <When at={turn.time} />
                      <Badge of={turn.change} />
                    </div>
                    <p class="text">{turn.prompt}</p>
                    <p class="dim">{listed(turn.agent, turn.summary)}</p>
                  </li>
                ))}
                {older > 0 && <li class="dim">{countOf(older, "older turn")}</li>}
                {!turns.length && none}
              </ol>
            )}
          </Await>
        ) : (
          none
        )}
      </Card>
    </Page>
  );
}
