// Every view has an address.

import { useLayoutEffect, useState } from "preact/hooks";

type Query = Record<string, string | number>;

export function go(to: string, replace = false): void {
  history[replace ? "replaceState" : "pushState"](null, "", to);
  if (!replace) scrollTo(0, 0);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** The address of a view. Empty values are left out. */
export function href(view: string, id = "", query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value);
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return `/${view}${id && `/${encodeURIComponent(id)}`}${given.length ? `?${search}` : ""}`;
}

export const param = (name: string): string => new URLSearchParams(location.search).get(name) ?? "";

export const numberParam = (name: string): number => Number.parseInt(param(name), 10) || 0;

/** This view with some of its parameters changed. */
export function here(changes: Query): string {
  const now = Object.fromEntries(new URLSearchParams(location.search));
  return href(location.pathname.slice(1), "", { ...now, ...changes });
}

export const setParams = (changes: Query): void => go(here(changes), true);

function followLink(event: MouseEvent): void {
  const link = (event.target as Element).closest("a");
  const modified = event.button || event.metaKey || event.ctrlKey || event.shiftKey;
  if (!link || link.hash || modified) return;
  event.preventDefault();
  go(link.href);
}

/** Renders its component again whenever the address changes. */
export function useRoute(): { view: string; id: string } {
  const [, setAddress] = useState(location.href);
  useLayoutEffect(() => {
    const changed = () => setAddress(location.href);
    addEventListener("popstate", changed);
    addEventListener("click", followLink);
    return () => {
      removeEventListener("popstate", changed);
      removeEventListener("click", followLink);
    };
  }, []);
  const [, view = "", id = ""] = location.pathname.split("/");
  try {
    return { view, id: decodeURIComponent(id) };
  } catch {
    return { view, id };
  }
}
