// One Chromium on the scene that scene.py has set up and described in $YOKE_SCENE.

import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import type * as Playwright from "playwright-core";

export const scene: Record<string, string> = JSON.parse(process.env.YOKE_SCENE ?? "{}");

export function fact(name: string): string {
  const value = scene[name];
  if (value === undefined) throw new Error(`The scene has no ${name}.`);
  return value;
}

export const address = (path: string): string => new URL(path, fact("url")).href;

/** The result of a command on the scene's computer. */
export function run(program: string, ...words: string[]) {
  const { stdout } = spawnSync(program, [...words, "--json"], { encoding: "utf8" });
  const { result } = JSON.parse(stdout);
  if (!result) throw new Error(stdout);
  return result;
}

export function launchBrowser(): Promise<Playwright.Browser> {
  const playwright: typeof Playwright = createRequire(fact("modules"))("playwright-core");
  return playwright.chromium.launch({
    executablePath: fact("chromium"),
    chromiumSandbox: process.getuid?.() !== 0, // It cannot run as root.
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/** Waits until a page has its heading, and nothing on it is still loading. */
export async function loaded(page: Playwright.Page): Promise<void> {
  await page.locator("main:has(h1):not(:has([aria-busy]))").waitFor();
}
