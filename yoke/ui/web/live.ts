// Data that keeps itself up to date, and actions that change it.

import { useEffect, useState } from "preact/hooks";
import { call, type Operation, problemOf, SIGNED_OUT } from "./api";
import type { Problem, Results } from "./messages";

const readers = new Set<() => void>();

function refresh(): void {
  for (const read of readers) read();
}

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** A hidden tab holds no long poll, since a browser has only six connections to a host. */
export async function followChanges(report: (problem?: Problem) => void): Promise<void> {
  let stale = false;
  while (true) {
    const hidden = new AbortController();
    const turned = new Promise((resolve) =>
      document.addEventListener("visibilitychange", resolve, { signal: hidden.signal }),
    );
    if (document.hidden) {
      await turned;
      hidden.abort();
      continue;
    }
    // Reading follows the start of the poll, so that a change between two polls is not missed.
    const reading = stale ? setTimeout(refresh, 50) : undefined;
    const alive = setTimeout(report, 500);
    stale = true;
    try {
      const poll = call("ui.await_change", { patience: "20s" }, { signal: hidden.signal });
      await Promise.race([poll, turned]);
      hidden.abort();
      await sleep(400);
    } catch (error) {
      clearTimeout(reading);
      clearTimeout(alive);
      hidden.abort();
      const problem = problemOf(error);
      report(problem);
      if (problem.code === SIGNED_OUT) return;
      await sleep(2000);
    }
  }
}

export interface Loaded<T> {
  data?: T | undefined;
  problem?: Problem;
}

/**
 * The latest answer, which stays while a changed request is on its way. `null` asks nothing.
 * `every` also reads on a timer, for what changes without notice.
 */
export function useCall<Name extends Operation>(
  name: Name,
  request: object | null = {},
  { live = true, every = 0 } = {},
): Loaded<Results[Name]> {
  const [loaded, setLoaded] = useState<Loaded<Results[Name]>>({});
  const body = JSON.stringify(request);
  useEffect(() => {
    if (request === null) return setLoaded({});
    let [wanted, busy, again] = [true, false, false];
    const read = async () => {
      again = busy;
      if (busy) return;
      busy = true;
      const next = await call(name, request).then(
        (data) => ({ data }),
        (error) => ({ problem: problemOf(error) }),
      );
      busy = false;
      if (!wanted) return;
      // What is on screen, a half-filled form included, outlasts an outage.
      const away = "problem" in next && next.problem.code === "unreachable";
      setLoaded((last) => (away && last.data ? last : next));
      if (again) void read();
    };
    void read();
    if (live) readers.add(read);
    const timer = every ? setInterval(() => document.hidden || read(), every) : undefined;
    return () => {
      wanted = false;
      readers.delete(read);
      clearInterval(timer);
    };
  }, [name, body, live, every]);
  return loaded;
}

export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; problem?: Problem }>({});
  async function run<Name extends Operation>(name: Name, request: object) {
    setState({ busy: true });
    try {
      const result = await call(name, request);
      setState({});
      refresh();
      return result;
    } catch (error) {
      setState({ problem: problemOf(error) });
      return undefined;
    }
  }
  return { run, busy: state.busy ?? false, problem: state.problem };
}
