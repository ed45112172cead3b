// Pictures of each page, for the manual and for judging a change. See docs/workbench.md.

import { address, fact, launchBrowser, loaded } from "./browser.ts";

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
await page.goto(fact("url"));
await loaded(page);

async function shoot(name: string, path: string) {
  await page.goto(address(path));
  await loaded(page);
  if (name === "transcript") {
    await page.getByText("Changes in turn 2").click();
    await page.locator(".patch").waitFor();
  }
  await page.screenshot({ path: `${fact("folder")}/${name}.png` });
}

await shoot("workbench", "/");
for (const view of ["fleet", "launch", "launches", "board", "sessions", "doctor"]) {
  await shoot(view, `/${view}`);
}
await shoot("transcript", `/sessions/${fact("session")}`);
await page.emulateMedia({ colorScheme: "dark" });
await shoot("machine", "/fleet/studio");
await shoot("one-launch", `/launches/${fact("launch")}`);
await shoot("item", "/board/SHOP-4");
await shoot("usage", "/usage");
await page.setViewportSize({ width: 390, height: 800 });
await shoot("phone", "/");
await browser.close();
