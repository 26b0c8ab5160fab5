import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createDemo } from "../../examples/demo/index.ts";
import { DEMO_ITEMS } from "../../examples/demo/items.ts";
import { threadRunner } from "../../functions/jobs/thread-runner.ts";
import { folderStore } from "../../store/folder.ts";
import { testApi } from "../support/api.ts";
import { listen } from "./harness.ts";

/** The demo and the API on one port, as `workings serve --demo` has them, with everything kept under `folder`. */
export async function startDemo(folder, port = 0) {
  const jobs = threadRunner({ folder: `${folder}/store` });
  const api = testApi(folderStore(`${folder}/store`), { jobs });
  const output = { note() {}, withProgress: (work) => work(() => {}) };
  const demo = await createDemo({
    client: api.host,
    output,
    pages: `${folder}/pages`,
    cache: `${folder}/cache`,
    students: 250,
  });
  const server = await listen((request) => {
    if (started.refusesEvents && request.url.endsWith("/events")) return new Response(null, { status: 503 });
    return (request.url.includes("/v1/") ? api.app : demo.app).fetch(request);
  }, port);
  const stop = () => Promise.all([server.close(), demo.stop(), jobs.close()]);
  const started = { url: server.url, host: api.host, refusesEvents: false, stop };
  return started;
}

/** Lets a test spend a believable time on a question without waiting for it. */
export const SKIPPABLE_CLOCK = `{
  const [wall, monotonic] = [Date.now, performance.now.bind(performance)];
  const skipped = () => Number(localStorage.skipped ?? 0);
  Date.now = () => wall() + skipped();
  performance.now = () => monotonic() + skipped();
}`;

const think = (page, seconds) =>
  page.evaluate((seconds) => {
    localStorage.skipped = Number(localStorage.skipped ?? 0) + 1000 * seconds;
  }, seconds);

/** Fills in the open question, once the SDK has entered it. */
export async function work(page, { right = true, seconds = 15 } = {}) {
  const id = await page.getAttribute("[data-workings-item]", "data-workings-item");
  const item = DEMO_ITEMS.find((item) => item.id === id);
  await page
    .locator("#log li", { hasText: `${id} enter` })
    .first()
    .waitFor({ state: "attached" });
  await think(page, seconds);
  if (item.kind === "choice")
    await page.check(`[value=${item.choices.find((choice) => (choice === item.key) === right)}]`);
  if (item.kind === "typed") await page.locator("[name=answer]").pressSequentially(`${item.value + (right ? 0 : 1)}`);
  for (const [token, slot] of item.kind === "drag" ? Object.entries(item.key) : []) {
    const [from, to] = [`.token[value=${token}]`, `.slot[value="${right ? slot : (Number(slot) % 3) + 1}"]`];
    if (token === "a") await page.dragAndDrop(from, to);
    else for (const button of [from, to]) await page.press(button, "Enter");
  }
  return item;
}

export async function submit(page) {
  await page.click("[data-workings-action=submit]");
  await page.waitForSelector(".working");
}

export const goOn = (page) => page.click("#stage button");

/** The rules of axe-core that the page breaks, with where. */
export async function accessibilityFaults(page) {
  if (!(await page.evaluate("'axe' in window"))) {
    await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  }
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}
