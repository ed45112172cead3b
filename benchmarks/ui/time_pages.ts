// Prints, for each path, the median time from a fresh load to a painted page with all its data.

import { address, fact, launchBrowser, loaded } from "../../yoke/e2e/ui/browser.ts";

const RUNS = 5;

const browser = await launchBrowser();
const page = await browser.newPage();
await page.addInitScript(() => {
  const usable = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector("main:has(h1):not(:has([aria-busy]))")) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    }).observe(document, { childList: true, subtree: true });
  });
  Object.assign(window, { usable });
});
await page.goto(fact("url"));
await loaded(page);

const seconds: Record<string, number> = {};
for (const path of fact("paths").split(" ")) {
  const times: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    await page.goto(address(path));
    times.push(Number(await page.evaluate(() => Reflect.get(window, "usable"))));
  }
  const [refusal] = await page.locator("main > .alert").allTextContents();
  if (refusal) throw new Error(`${path}: ${refusal}`);
  seconds[path] = (times.sort((a, b) => a - b)[RUNS >> 1] ?? Number.NaN) / 1000;
}
await browser.close();
console.log(JSON.stringify(seconds));
