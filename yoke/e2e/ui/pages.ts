import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import type { Page } from "playwright-core";
import { address, fact, launchBrowser, loaded, run } from "./browser.ts";

const VIEWS = "fleet launch launches board sessions handoffs inbox usage events doctor".split(" ");
const markup = fact("markup");
const browser = await launchBrowser();
const errors: string[] = [];

async function newPage(): Promise<Page> {
  // The server's certificate is its own.
  const context = await browser.newContext({ ignoreHTTPSErrors: true });
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  context.setDefaultTimeout(60_000);
  const opened = await context.newPage();
  opened.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  opened.on("pageerror", (error) => errors.push(error.message));
  return opened;
}

const page = await newPage();
const see = (text: string | RegExp, on = page) => on.getByText(text).first().waitFor();
const press = (name: string, on = page) => on.getByRole("button", { name }).first().click();
const follow = (name: string) => page.getByRole("link", { name }).first().click();
const fill = (label: string, text: string) => page.getByLabel(label, { exact: true }).fill(text);

async function open(path: string) {
  await page.goto(address(path));
  await loaded(page);
}

/** The markup is on the page as text, and has made no element. */
async function seeMarkupAsText() {
  await see(markup);
  assert.equal(await page.locator("main img").count(), 0);
}

afterEach(() => assert.deepEqual(errors.splice(0), []));
after(() => browser.close());

test("a browser without the token is told how to sign in", async () => {
  await page.goto(address("/"));
  await see("yoke ui up");
});

test("the token becomes a cookie that scripts cannot read, and leaves the address", async () => {
  await open(fact("url"));
  assert.equal(page.url(), address("/"));
  const [cookie] = await page.context().cookies();
  assert.deepEqual([cookie?.httpOnly, cookie?.sameSite], [true, "Strict"]);
});

test("needs you offers the command that the command line does", async () => {
  await see("Which currency is the default?");
  await press("Copy");
  await see("Copied");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(copied, run("yield", "ps").needs_you[0].command);
});

test("available work leads to a launch of its item", async () => {
  await follow("Launch →");
  assert.equal(await page.getByLabel("Item").inputValue(), "SHOP-2");
});

test("the fleet shows quota, its history and models, and unknown as unknown", async () => {
  await open("/fleet");
  await follow("studio");
  await page.getByRole("img", { name: "5-hour window: 22% left" }).waitFor();
  await page.getByRole("img", { name: "Quota: unknown" }).waitFor();
  await page.locator("canvas").waitFor();
  await see("claude-opus-5");
});

test("a launch is previewed, runs on the real agent, and shows what served it", async () => {
  await open("/launch");
  await fill("Machine", "nowhere");
  await page.getByRole("alert").getByText("nowhere").first().waitFor();
  await fill("Machine", "laptop");
  await page.getByLabel("Agent").selectOption("claude-cli");
  await fill("Model", "claude-opus-5");
  await see("explicit request");
  await page.locator(".steps").getByText("claude-opus-5").first().waitFor();
  await fill("What should it do?", fact("task"));
  await press("Launch");
  await page.locator("header .badge", { hasText: "succeeded" }).waitFor({ timeout: 120_000 });
  await page.getByRole("row", { name: /^Model( claude-opus-5){3}$/ }).waitFor();
  await page.locator(".output").getByText(markup).waitFor();
  await seeMarkupAsText();
});

test("a launch shows its failover, and is cancelled while it waits for quota", async () => {
  const { id } = run("yoke", "launch", "create", fact("limited"), "--surface", "codex-cli");
  await open(`/launches/${id}`);
  await page
    .locator(".chain li", { hasText: /^failover.*resumes in/s })
    .waitFor({ timeout: 120_000 });
  await press("Cancel");
  await page.locator("header .badge", { hasText: "cancelled" }).waitFor();
});

test("an item is created, edited and written to", async () => {
  await open("/board");
  await follow("New item");
  await fill("Title", markup);
  await fill("Depends on", "SHOP-1");
  await press("Create item");
  await page.waitForURL("**/board/SHOP-7");
  await seeMarkupAsText();
  await follow("Edit");
  await fill("Description", "Typed in the browser");
  await fill("Depends on", "SHOP-2");
  run("yoke", "items", "update", "SHOP-7", "--priority", "high");
  await page.locator("dd", { hasText: "high" }).waitFor();
  await press("Save");
  await page.locator("p", { hasText: "Typed in the browser" }).waitFor();
  const { priority, dependencies } = run("yoke", "items", "get", "SHOP-7");
  assert.deepEqual([priority, dependencies.length, dependencies[0].ref], ["high", 1, "SHOP-2"]);
  await fill("Message", "Please start here");
  await press("Send");
  await see("Sent.");
  assert.equal(run("yoke", "messages", "list").messages[0].body, "Please start here");
});

test("the board follows a change made elsewhere", async () => {
  await open("/board");
  await seeMarkupAsText();
  run("yoke", "claims", "work", "acquire", "--item", "SHOP-3");
  await page.getByRole("region", { name: "In progress" }).getByText("SHOP-3").waitFor();
});

test("a search leads to a transcript, a turn's diff and the file's history", async () => {
  await open("/sessions");
  await page.keyboard.press("/");
  await page.keyboard.type("zeppelin");
  await page.locator(".rows > li:only-child a", { hasText: "zeppelin" }).click();
  await page.waitForURL(`**/sessions/${fact("marked")}*`);
  await seeMarkupAsText();
  assert.equal(await page.locator(".tool pre").count(), 0);
  await page.getByText("Changes in turn 1").click();
  await page.locator(".patch .added", { hasText: markup }).waitFor();
  await page.locator(".patch", { hasText: markup }).getByRole("link", { name: "History" }).click();
  await page.getByRole("heading", { name: `${markup}.txt` }).waitFor();
  await see("turn 1");
  await seeMarkupAsText();
});

test("the pages of a transcript hold each entry once", async () => {
  await open(`/sessions/${fact("long")}`);
  const prompts = () => page.locator(".speech.user").allTextContents();
  const first = await prompts();
  await follow("Read on");
  await see("Question 60.");
  const all = Array.from({ length: 60 }, (_, index) => `Question ${index + 1}.`);
  assert.deepEqual([...first, ...(await prompts())], all);
});

test("an inbox entry is marked as read", async () => {
  await open("/inbox");
  const unread = run("yield", "inbox").entries.length;
  await press("Mark read");
  await page
    .locator(".need")
    .nth(unread - 1)
    .waitFor({ state: "detached" });
  assert.equal(run("yield", "inbox").entries.length, unread - 1);
});

test("usage is drawn and broken down", async () => {
  await open("/usage");
  await page.locator("canvas").waitFor();
  await press("Session");
  await see("Tidy the");
});

test("events are filtered", async () => {
  await open("/events?item=SHOP-3");
  await see("WorkClaimed");
  await press("Warnings");
  await see("No such events");
});

test("the doctor runs the command line's checks", async () => {
  await open("/doctor");
  const shown = await page.locator(".rows code").allTextContents();
  const checks: { name: string }[] = run("yoke", "doctor").checks;
  assert.deepEqual(shown.sort(), checks.map((check) => check.name).sort());
  await page.locator(".rows .badge.good").first().waitFor();
});

test("keys reach every section, and the theme is kept", async () => {
  await open("/");
  await page.keyboard.type("gb");
  await page.waitForURL("**/board");
  await press("Theme: system");
  await press("Theme: light");
  await open("/");
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
});

test("no page is wider than a phone", async () => {
  await page.setViewportSize({ width: 375, height: 700 });
  for (const view of ["", ...VIEWS, `sessions/${fact("session")}`, `launches/${fact("launch")}`]) {
    await open(`/${view}`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, view);
  }
});

test("the bookmark works after down and up", async () => {
  await page.goto("about:blank");
  run("yoke", "ui", "down");
  run("yoke", "ui", "up");
  await open("/board");
  const fresh = await newPage();
  await fresh.goto(fact("url"));
  await see("Which currency is the default?", fresh);
  await fresh.close();
});

test("the server signs a browser in, and opens a launch's output and a handoff's link", async () => {
  const hosted = await newPage();
  await hosted.goto(run("yoke", "ui", "link").url);
  await see("Which currency is the default?", hosted);
  await hosted.getByRole("link", { name: "Write the CSV export" }).first().click();
  await hosted.locator(".output").getByText("The export is committed.").waitFor();
  await hosted.goto(fact("handoff"));
  await see("Totals are a cent off.", hosted);
  await see("yield take", hosted);
  await press("Cancel handoff", hosted);
  await see("cancelled", hosted);
  await hosted.close();
});
