// The frame around every page, and which page an address shows.

import { useEffect, useState } from "preact/hooks";
import { hasKey, SIGNED_OUT, signOut } from "./api";
import { followChanges, useCall } from "./live";
import type { Problem, Project } from "./messages";
import { Board } from "./pages/board";
import { Doctor } from "./pages/doctor";
import { Events } from "./pages/events";
import { Fleet, Machine } from "./pages/fleet";
import { Handoffs, OneHandoff } from "./pages/handoffs";
import { Home } from "./pages/home";
import { Inbox } from "./pages/inbox";
import { OneItem } from "./pages/item";
import { NewLaunch } from "./pages/launch";
import { Launches, OneLaunch } from "./pages/launches";
import { FileHistory, Sessions } from "./pages/sessions";
import { Transcript } from "./pages/transcript";
import { Usage } from "./pages/usage";
import { Alert, Await, Card, Empty } from "./parts";
import { go, param, setParams, useRoute } from "./router";

// The label, the key that follows "g", the views that belong to it, and its icon.
const SECTIONS: [string, string, string[], string][] = [
  ["Needs you", "n", [""], "M6 16v-5a6 6 0 0 1 12 0v5l2 2H4zM10 21h4"],
  ["Fleet", "f", ["fleet"], "M4 4h16v7H4zM4 13h16v7H4zM8 7.5h.01M8 16.5h.01"],
  ["Launches", "l", ["launches", "launch"], "M21 3 3 10l7 4 4 7zM21 3 10 14"],
  ["Board", "b", ["board"], "M4 4h4v16H4zM10 4h4v10h-4zM16 4h4v13h-4z"],
  ["Sessions", "s", ["sessions", "files"], "M4 5h16v11H9l-5 4zM8 9h8M8 12h5"],
  ["Handoffs", "h", ["handoffs", "y"], "M4 8h15l-4-4M20 16H5l4 4"],
  ["Inbox", "i", ["inbox"], "M4 13l2-8h12l2 8v6H4zM4 13h5l1 2h4l1-2h5"],
  ["Usage", "u", ["usage"], "M5 20v-7M12 20V4M19 20V9"],
  ["Events", "e", ["events"], "M9 6h11M9 12h11M9 18h11M4 6h.01M4 12h.01M4 18h.01"],
  ["Doctor", "d", ["doctor"], "M3 12h4l3-7 4 14 3-7h4"],
];

const THEMES = ["system", "light", "dark"];

export function applyTheme(theme = localStorage.getItem("theme") ?? "system"): string {
  document.documentElement.setAttribute("data-theme", theme);
  localStorage.setItem("theme", theme);
  return theme;
}

function listenForKeys(): void {
  let last = "";
  addEventListener("keydown", (event) => {
    const typing = (event.target as Element).closest("input, textarea, select");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const section = last === "g" && SECTIONS.find(([, key]) => key === event.key);
    last = event.key;
    if (section) go(`/${section[2][0]}`);
    const search = document.querySelector<HTMLElement>("input[type=search]");
    if (event.key === "/" && search) {
      event.preventDefault();
      search.focus();
    }
  });
}

/** The prefix in the address, else the last one chosen, else the first. */
function chosenProject(projects: Project[]): string {
  const known = (prefix: string | null) => projects.find((p) => p.prefix === prefix)?.prefix;
  return param("project") || known(localStorage.getItem("project")) || projects[0]?.prefix || "";
}

// yoke/ui/site.cc lists these views too.
function View({
  view,
  id,
  project,
  local,
}: {
  view: string;
  id: string;
  project: string;
  local: boolean;
}) {
  const noProject = (
    <Card>
      <Empty title="No project yet" command="yoke onboard">
        Run this in a git repository.
      </Empty>
    </Card>
  );
  switch (view) {
    case "":
      return <Home project={project} />;
    case "fleet":
      return id ? <Machine id={id} /> : <Fleet />;
    case "launch":
      return project ? <NewLaunch project={project} /> : noProject;
    case "launches":
      return id ? <OneLaunch id={id} /> : <Launches />;
    case "board":
      if (id) return <OneItem id={id} />;
      return project ? <Board project={project} /> : noProject;
    case "sessions":
      return id ? <Transcript id={id} /> : <Sessions />;
    case "files":
      return <FileHistory />;
    case "handoffs":
    case "y":
      return id ? <OneHandoff id={id} /> : <Handoffs />;
    case "inbox":
      return <Inbox />;
    case "usage":
      return <Usage />;
    case "events":
      return <Events />;
    case "doctor":
      return <Doctor local={local} project={project} />;
    default:
      return <Empty title="There is nothing at this address">Choose a page from the menu.</Empty>;
  }
}

function SignIn() {
  const hosted = location.protocol === "https:";
  return (
    <main class="gate">
      <img src="/ui/files/icon.svg" alt="" width={48} height={48} />
      <Empty title="Sign in to Yoke" command={hosted ? "yoke ui link" : "yoke ui up"}>
        Run this {hosted ? "on a computer that has joined this server" : "in a terminal"}, and open
        the address that it prints.
      </Empty>
    </main>
  );
}

function Workbench() {
  const { view, id } = useRoute();
  const facts = useCall("ui.facts");
  const projects = useCall("projects.list");
  const unread = useCall("inbox.list").data?.entries.length;
  const [theme, setTheme] = useState(applyTheme);
  const [outage, setOutage] = useState<Problem>();
  useEffect(() => {
    listenForKeys();
    void followChanges(setOutage);
  }, []);
  if ((facts.problem ?? outage)?.code === SIGNED_OUT) return <SignIn />;
  const all = projects.data?.projects ?? [];
  const project = chosenProject(all);
  const nextTheme = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length];
  function choose(prefix: string) {
    localStorage.setItem("project", prefix);
    setParams({ project: prefix, offset: 0 });
  }
  return (
    <div class="frame">
      <a class="skip" href="#main">
        Skip to the page
      </a>
      <aside>
        <a class="brand" href="/">
          <img src="/ui/files/icon.svg" alt="" width={26} height={26} /> Yoke
        </a>
        {all.length > 0 && (
          <select
            aria-label="Project"
            value={project}
            onChange={(event) => choose(event.currentTarget.value)}
          >
            {all.map(({ prefix, name }) => (
              <option key={prefix} value={prefix}>
                {name}
              </option>
            ))}
          </select>
        )}
        <nav>
          {SECTIONS.map(([label, key, views, icon]) => (
            <a
              key={key}
              href={`/${views[0]}`}
              title={`g, then ${key}`}
              aria-current={views.includes(view) ? "page" : "false"}
            >
              <svg viewBox="0 0 24 24" aria-hidden="true">
                <path d={icon} />
              </svg>
              {label}
              {key === "i" && !!unread && <span class="badge busy">{unread}</span>}
            </a>
          ))}
        </nav>
        <footer>
          <p class={`place ${outage ? "away" : ""}`} title={`Yoke ${facts.data?.version ?? ""}`}>
            {outage ? "Reconnecting" : facts.data?.place}
          </p>
          <button type="button" onClick={() => setTheme(applyTheme(nextTheme))}>
            Theme: {theme}
          </button>
          <button type="button" onClick={signOut}>
            Sign out
          </button>
        </footer>
      </aside>
      <main id="main" tabIndex={-1}>
        {projects.data && <Alert problem={outage} />}
        <Await on={facts}>
          {({ local }) => (
            <Await on={projects}>
              {() => (
                <View key={`${view}/${id}`} view={view} id={id} project={project} local={local} />
              )}
            </Await>
          )}
        </Await>
      </main>
    </div>
  );
}

export const App = () => (hasKey() ? <Workbench /> : <SignIn />);
