// Calls to the server, and this browser's half of the sign-in.

import type { Problem, Results } from "./messages";

export type Operation = keyof Results;

const KEY = "yoke-key";
export const SIGNED_OUT = "browser_not_signed_in";

export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export function problemOf(error: unknown): Problem {
  if (error instanceof Refusal) return error.problem;
  return {
    code: "unreachable",
    message: "The workbench does not answer.",
    recovery_hint: "On your own computer, start it with: yoke ui up",
  };
}

export async function call<Name extends Operation>(
  name: Name,
  request: object = {},
  options: { signal?: AbortSignal; key?: string } = {},
): Promise<Results[Name]> {
  const reply = await fetch(`/ui/call/${name}`, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      "X-Yoke-Key": options.key ?? localStorage.getItem(KEY) ?? "",
    },
    body: JSON.stringify(request),
    signal: options.signal ?? null,
  });
  const answer: { result: Results[Name]; error?: Problem } = await reply.json();
  if (answer.error) throw new Refusal(answer.error);
  return answer.result;
}

/** Takes a new key out of the address. Any site can link here, so only one that works is kept. */
export async function acceptKey(): Promise<void> {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return;
  history.replaceState(null, "", location.pathname);
  await call("ui.facts", {}, { key }).then(
    () => localStorage.setItem(KEY, key),
    () => undefined,
  );
}

export const hasKey = (): boolean => localStorage.getItem(KEY) !== null;

export function signOut(): void {
  localStorage.removeItem(KEY);
  location.assign("/");
}
