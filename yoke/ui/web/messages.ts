// The fields that the page reads of the messages under yoke/api/, in their JSON form.

type Time = string;

export interface Problem {
  code: string;
  message: string;
  recovery_hint: string;
}

export interface Project {
  id: string;
  name: string;
  prefix: string;
}

export interface MeterWindow {
  scope: string;
  window_minutes?: number;
  used_percent?: number;
  resets_at?: Time;
  observed_at?: Time;
}

export interface Surface {
  surface: string;
  version: string;
  version_below_floor: boolean;
  sign_in: string;
  login_command: string;
  billing: string;
  listing?: {
    status: string;
    reason: string;
    observed_at?: Time;
    models: { model: string; description: string; is_default: boolean; replaced_by: string }[];
  };
  meter?: {
    status: string;
    reason: string;
    plan_tier: string;
    windows: MeterWindow[];
    refusals: { scope: string; refused_at?: Time; resets_at?: Time }[];
  };
}

export interface FleetEntry {
  live: boolean;
  here: boolean;
  machine: {
    seen_at?: Time;
    live_lanes: number;
    borrowed: boolean;
    heartbeat: {
      machine_id: string;
      name: string;
      capacity?: { max_worker_lanes?: number };
      surfaces: Surface[];
    };
  };
}

export interface MeterSample extends MeterWindow {
  surface: string;
  used_percent: number;
  observed_at: Time;
}

export interface ModelFacts {
  surface?: string;
  model: string;
  reasoning_effort: string;
  context_window?: number | string;
}

export interface Selection extends ModelFacts {
  surface: string;
  expected_model: string;
  model_source: string;
  reasoning_effort_source: string;
  context_window_source: string;
}

export interface Pool {
  state: string;
  remaining_percent?: number;
}

export interface Decision {
  launchable: boolean;
  machine_name: string;
  selection?: Selection;
  billing: string;
  placement_reason: string;
  refusal?: Problem;
  explanation: string[];
  omitted_candidates: number;
  candidates: {
    machine_id: string;
    machine_name: string;
    surface: string;
    model: string;
    verdict: string;
    reason: string;
    pool?: Pool;
  }[];
}

export interface Run {
  id: string;
  kind: string;
  state: string;
  machine_name: string;
  selection?: Selection;
  placement_reason: string;
  created_at: Time;
  progress?: { failure?: Problem };
  move?: { reason: string; resumes_at?: Time };
}

export interface Launch {
  id: string;
  item: string;
  title: string;
  state: string;
  branch: string;
  machine_name: string;
  session_id: string;
  directory: string;
  answer: string;
  created_at: Time;
  request?: ModelFacts & { work_kind: string };
  selection?: Selection;
  served?: ModelFacts;
  changes?: { commits: number; file_count: number; files: string[] };
  failure?: Problem;
  runs: Run[];
}

export interface Item {
  ref: string;
  title: string;
  status: string;
  priority: string;
  blocked: boolean;
  blocked_reason: string;
  frozen: boolean;
  branch: string;
  unblocks: number;
  updated_at: Time;
  claim?: { account: string; session_id: string; liveness: string; acquired_at: Time };
  body: string;
  dependencies: { ref: string; title: string; status: string; met: boolean; missing: string }[];
  dependants: string[];
  progress: { at: Time; author: string; text: string }[];
}

export type LaneName =
  "runnable" | "claimed" | "reviewing" | "waiting" | "blocked" | "frozen" | "unmerged" | "finished";

export type Frontier = Partial<Record<LaneName, { total: number; items: Item[] }>>;

export interface RecalledSession {
  id: string;
  agent: string;
  title: string;
  state: string;
  active_at?: Time;
  machine: string;
  folder: string;
  repository: string;
  branch: string;
  turn_count: number;
  match?: { turn: number; excerpt: string; subagent_id: string };
}

export interface CapturedSession {
  id: string;
  harness: string;
  title: string;
  folder: string;
  repository_root: string;
  project: string;
  branch: string;
  model: string;
  turn_count: number;
}

export interface Entry {
  kind: "USER" | "ASSISTANT" | "TOOL_CALL" | "TOOL_RESULT" | "NOTICE";
  text: string;
  turn: number;
  time_ms: number;
  tool: string;
  call_id: string;
  input: string;
  failed: boolean;
}

export interface FileDiff {
  path: string;
  change: string;
  indirect: boolean;
  binary: boolean;
  too_large: boolean;
  added_lines: number;
  removed_lines: number;
  patch: string;
}

export interface FileTurn {
  session_id: string;
  turn: number;
  time?: Time;
  agent: string;
  title: string;
  path: string;
  change: string;
  prompt: string;
  summary: string;
}

export interface Handoff {
  id: string;
  state: string;
  task: string;
  title: string;
  giver: string;
  to: string;
  taker: string;
  project: string;
  branch: string;
  message: string;
  launch_id: string;
  next_command: string;
  created_at: Time;
  expires_at?: Time;
}

export interface InboxEntry {
  id: string;
  kind: string;
  text: string;
  command: string;
  needs_you: boolean;
  read: boolean;
  resolved: boolean;
  created_at: Time;
}

export interface Need {
  key?: string;
  kind: string;
  text: string;
  command: string;
  since?: Time;
  session_ids?: string[];
}

export interface Tokens {
  input_tokens: number;
  output_tokens: number;
  cache_write_tokens: number;
  cache_read_tokens: number;
}

export interface EventRow {
  at: Time;
  name: string;
  severity: string;
  summary: string;
  account: string;
  item: string;
}

export interface Check {
  name: string;
  summary: string;
  verdict: string;
  detail: string;
  problems: Problem[];
}

/** What each operation answers. */
export interface Results {
  "capture.usage": { rows: { key: string; title?: string; tokens: Tokens }[]; totals?: Tokens };
  "doctor.run": { checks: Check[]; passed: number; warned: number; failed: number };
  "events.query": { rows: EventRow[]; next_cursor: string };
  "frontier.list": Frontier;
  "handoffs.cancel": Handoff;
  "handoffs.conversation": { messages: { from_user: boolean; text: string }[]; shortened: boolean };
  "handoffs.get": Handoff;
  "handoffs.list": { handoffs: Handoff[] };
  "inbox.ack": { marked: number };
  "inbox.list": { entries: InboxEntry[] };
  "items.create": Item;
  "items.get": Item;
  "items.search": { items: Item[]; next_cursor: string };
  "items.update": Item;
  "launches.cancel": Launch;
  "launches.create": Launch;
  "launches.get": Launch;
  "launches.list": { launches: Launch[]; more: boolean };
  "launches.logs": { text: string };
  "launches.preview": Decision;
  "launches.retry": Launch;
  "machines.meter_history": { samples: MeterSample[] };
  "messages.send": { delivery: string };
  "projects.list": { projects: Project[] };
  "recall.ps": { needs_you: Need[]; sessions: RecalledSession[] };
  "recall.search": { sessions: RecalledSession[] };
  "snapshots.diff": { files: FileDiff[]; more_files: number };
  "snapshots.file_history": { turns: FileTurn[]; older_turns: number };
  "steering.report.get": { alarms: Need[] };
  "ui.await_change": { changed: boolean };
  "ui.facts": { local: boolean; place: string; version: string };
  "ui.fleet": { entries: FleetEntry[]; total: number; live: number; next_offset: number };
  "ui.latest_sessions": { sessions: RecalledSession[] };
  "ui.transcript": { session: CapturedSession; entries: Entry[]; next_offset: number };
}
