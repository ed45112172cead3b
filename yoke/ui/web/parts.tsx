// The pieces that every page is made of. Text only ever becomes a text node.

import type { ComponentChildren as Children } from "preact";
import { useState } from "preact/hooks";
import { relative, words } from "./format";
import type { Loaded } from "./live";
import type { Problem } from "./messages";
import { param, setParams } from "./router";

const TONES = {
  good: "succeeded done pass ok online chosen available met added merged available_work handoff_done",
  busy: "running implementing active assigned launching awaiting_registration taken open handoff_offered review_needed",
  warn: "waiting reviewing stale warn outcome_unknown parked high session_waiting needs_you same_file merge_needed",
  bad: "failed fail error fatal blocked exhausted expired signed_out too_old deleted stuck_launch",
};

export function Badge({ of }: { of: string }) {
  const name = of.toLowerCase();
  const tone = Object.entries(TONES).find(([, names]) => names.split(" ").includes(name));
  return <span class={`badge ${tone?.[0] ?? ""}`}>{words(name)}</span>;
}

export function When({ at }: { at?: string | number | undefined }) {
  if (!at) return null;
  return <time title={new Date(at).toLocaleString()}>{relative(at)}</time>;
}

export const Unknown = ({ children = "unknown" }: { children?: Children }) => (
  <span class="unknown">{children}</span>
);

export function Command({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  if (!text) return null;
  return (
    <div class="command">
      <code class="clip" title={text}>
        {text}
      </code>
      <button type="button" onClick={copy}>
        {copied ? "Copied" : "Copy"}
      </button>
    </div>
  );
}

export function Page(props: {
  title: string;
  note?: Children;
  tools?: Children;
  children: Children;
}) {
  document.title = `${props.title} · Yoke`;
  return (
    <>
      <header class="page">
        <div>
          <h1>{props.title}</h1>
          {props.note && <p class="dim">{props.note}</p>}
        </div>
        <div class="tools">{props.tools}</div>
      </header>
      {props.children}
    </>
  );
}

export function Card(props: { title?: Children; aside?: Children; children: Children }) {
  return (
    <section class="card">
      {props.title && (
        <header>
          <h2>{props.title}</h2>
          <span class="dim">{props.aside}</span>
        </header>
      )}
      {props.children}
    </section>
  );
}

export function Empty(props: { title: string; command?: string; children?: Children }) {
  return (
    <div class="empty">
      <h3>{props.title}</h3>
      <p class="dim">{props.children}</p>
      <Command text={props.command ?? ""} />
    </div>
  );
}

export function Alert({ problem }: { problem?: Problem | undefined }) {
  if (!problem?.message) return null;
  return (
    <div class="alert" role="alert">
      <strong>{problem.message}</strong>
      <p>{problem.recovery_hint}</p>
    </div>
  );
}

export function Await<T>({ on, children }: { on: Loaded<T>; children: (data: T) => Children }) {
  if (on.problem) return <Alert problem={on.problem} />;
  return on.data ? children(on.data) : <div class="loading" aria-busy="true" />;
}

export function Table({ heads, children }: { heads: string[]; children: Children }) {
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {heads.map((head) => (
              <th key={head}>{head}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Facts({ rows }: { rows: Record<string, Children> }) {
  return (
    <dl>
      {Object.entries(rows).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Stat({ label, value, to }: { label: string; value?: Children; to?: string }) {
  return (
    <a class="card stat" {...(to ? { href: to } : {})}>
      <span class="dim">{label}</span>
      <strong>{value ?? "–"}</strong>
    </a>
  );
}

/** A search box whose text is the address's `q`. */
export function Search({ label }: { label: string }) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={param("q")}
      onInput={(event) => setParams({ q: event.currentTarget.value, offset: 0, cursor: "" })}
    />
  );
}

/** Links that choose one value of a parameter. */
export function Tabs({ name, options }: { name: string; options: Record<string, string> }) {
  return (
    <div class="tabs">
      {Object.entries(options).map(([label, value]) => (
        <button
          key={label}
          type="button"
          aria-pressed={param(name) === value}
          onClick={() => setParams({ [name]: value, cursor: "" })}
        >
          {label}
        </button>
      ))}
    </div>
  );
}

interface FieldProps {
  label: string;
  name: string;
  value?: string;
  hint?: string;
  rows?: number;
  options?: string[];
  required?: boolean;
}

/** Its form holds its value, so that a live update never overwrites what is being typed. */
export function Field({ label, name, value = "", hint = "", rows, options, required }: FieldProps) {
  const [first] = useState(value);
  const shared = { id: `field-${name}`, name, required: !!required };
  return (
    <div class="field">
      <label for={shared.id}>{label}</label>
      {options ? (
        <select {...shared} ref={(select) => selectOnce(select, first)}>
          {options.map((option) => (
            <option key={option} value={option}>
              {option || hint}
            </option>
          ))}
        </select>
      ) : rows ? (
        <textarea {...shared} rows={rows} placeholder={hint} defaultValue={first} />
      ) : (
        <input {...shared} placeholder={hint} defaultValue={first} autocomplete="off" />
      )}
    </div>
  );
}

const initialised = new WeakSet<HTMLSelectElement>();

function selectOnce(select: HTMLSelectElement | null, value: string): void {
  if (!select || initialised.has(select)) return;
  initialised.add(select);
  select.value = value;
}

export type Values = (name: string) => string;

function valuesOf(form: HTMLFormElement): Values {
  const data = new FormData(form);
  return (name) => String(data.get(name) ?? "").replaceAll("\r\n", "\n");
}

export function Form(props: {
  submit: string;
  action: { busy: boolean; problem: Problem | undefined };
  onSubmit: (values: Values, form: HTMLFormElement) => unknown;
  onChange?: (values: Values) => void;
  children: Children;
}) {
  return (
    <form
      onInput={(event) => props.onChange?.(valuesOf(event.currentTarget))}
      onSubmit={(event) => {
        event.preventDefault();
        if (!props.action.busy) props.onSubmit(valuesOf(event.currentTarget), event.currentTarget);
      }}
    >
      {props.children}
      <Alert problem={props.action.problem} />
      <button type="submit" class="primary" disabled={props.action.busy}>
        {props.submit}
      </button>
    </form>
  );
}

/** What is left of a quota. Without a figure the bar is hatched, never empty. */
export function Bar({ left, label }: { left: number | undefined; label: string }) {
  if (left === undefined)
    return <div class="bar none" role="img" aria-label={`${label}: unknown`} />;
  const tone = left < 10 ? "bad" : left < 30 ? "warn" : "good";
  return (
    <div class={`bar ${tone}`} role="img" aria-label={`${label}: ${Math.ceil(left)}% left`}>
      <div style={{ width: `${left}%` }} />
    </div>
  );
}
