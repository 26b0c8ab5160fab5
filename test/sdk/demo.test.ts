import { globSync } from "node:fs";
import { build } from "esbuild";
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { DEMO_COHORT, DEMO_ITEMS, DEMO_TEST, markOf } from "../../examples/demo/items.ts";
import { QUESTIONS } from "../../examples/player/questions.ts";
import { buildDemo } from "../../scripts/build-demo.ts";
import { launchChromium } from "../support/chromium.ts";
import { workings } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { accessibilityFaults, goOn, SKIPPABLE_CLOCK, startDemo, submit, work } from "./demo-harness.ts";
import { eventually, waitingOnDevice } from "./harness.ts";

const scratch = scratchFolder();
let browser: Browser;
let demo: Awaited<ReturnType<typeof startDemo>>;
const faults = [];

beforeAll(async () => {
  await buildDemo(scratch.path("pages"));
  demo = await startDemo(scratch.folder);
  browser = await launchChromium();
});
afterEach(async () => {
  for (const context of browser.contexts()) await context.close();
  expect(faults.splice(0)).toEqual([]);
});
afterAll(() => Promise.all([browser?.close(), demo?.stop()]));

async function visit(path, options = {}) {
  const context = await browser.newContext(options);
  await context.addInitScript(SKIPPABLE_CLOCK);
  context.on("weberror", (error) => faults.push(error.error()));
  context.on("request", (request) => request.url().includes(demo.url) || faults.push(request.url()));
  const page = await context.newPage();
  await page.goto(demo.url + path);
  return page;
}

async function attemptOf(page) {
  const { student } = await page.evaluate("JSON.parse(localStorage['workings-demo'])");
  const { id } = await demo.host.startAttempt({ test: DEMO_TEST, cohort: DEMO_COHORT, student });
  return { ...(await demo.host.readAttempt(id)), estimate: await demo.host.readEstimate(id) };
}

const shownAbility = async (page) => Number((await page.textContent("#ability")).replace("−", "-"));
const overflows = (page) => page.evaluate("document.documentElement.scrollWidth > innerWidth");

function expectClose(actual, expected) {
  if (typeof expected === "number") return expect(Math.abs(actual - expected)).toBeLessThan(1e-5);
  if (typeof expected !== "object") return expect(actual).toBe(expected);
  for (const key of Object.keys(expected)) expectClose(actual[key], expected[key]);
}

test("the player's questions are the ones that the model was trained on", () => {
  const parts = ({ choices, tokens }) => Object.keys(choices ?? tokens ?? {});
  expect(
    QUESTIONS.map((question) => [question.id, question.topic, question.kind, !!question.calculator, parts(question)]),
  ).toEqual(
    DEMO_ITEMS.map(({ id, topic, kind, tools, choices, key }) => [
      id,
      topic,
      kind,
      tools.length > 0,
      choices ?? Object.keys(key ?? {}),
    ]),
  );
});

test("a typed answer is one number, and every visitor has an id of their own", async () => {
  const [price, x] = ["Q3", "Q5"].map((id) => DEMO_ITEMS.find((item) => item.id === id));
  const marksOf = (item, answers) => new Set(answers.map((answer) => markOf(item, { answer })));
  expect(marksOf(x, ["7", " 7.0 ", "+7", "x = 7"]).union(marksOf(price, ["£68", "68.00"]))).toEqual(new Set([1]));
  expect(marksOf(x, ["−7", "-7", ".7", "77"])).toEqual(new Set([0]));
  expect(marksOf(x, ["7/3", "7 or 8", "7²", "7e0", "7.7.7", "7x", ""]).union(marksOf(price, ["68,50"]))).toEqual(
    new Set([undefined]),
  );
  const { student } = await (await fetch(`${demo.url}/demo/sittings`, { method: "POST", body: "{}" })).json();
  expect(student).toMatch(/^guest-[\da-f-]{36}$/);
});

test("two clicks check an answer once, a second tab is told so, and a hanging connection holds nobody up", async () => {
  const page = await visit("/");
  await goOn(page);
  const second = await page.context().newPage();
  await second.goto(demo.url);
  await second.check("[value=A]");
  await work(page);
  await submit(page);
  const { x, y } = await page.locator("#stage button").boundingBox();
  await page.mouse.move(x + 5, y + 5);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  expect(await page.textContent("h1")).toContain("Correct");
  await second.click("[data-workings-action=submit]");
  await second.waitForSelector("h1:text('Already answered')");
  const { student } = await attemptOf(page);
  const body = JSON.stringify({ id: "another", student, item: "Q1", answer: { answer: "A" } });
  const marking = await (await fetch(`${demo.url}/demo/answers`, { method: "POST", body })).json();
  expect(marking).toMatchObject({ mark: 1, alreadyAnswered: true });
  await second.close();

  await page.evaluate(
    "localStorage['workings-demo'] = JSON.stringify({ ...JSON.parse(localStorage['workings-demo']), open: 'Q5' })",
  );
  await goOn(page);
  await page.fill("[name=answer]", "7/3");
  await page.keyboard.press("Enter");
  await page.waitForSelector("text=Give one number");
  await page.route("**/demo/answers", () => {});
  await page.fill("[name=answer]", "7");
  await page.keyboard.press("Enter");
  await page.waitForSelector("h1:text('Answer saved')");
  await goOn(page);
  await page.waitForSelector("text=3 of 10");
  await page.unroute("**/demo/answers");
  await page.reload();
  await eventually(async () => (await attemptOf(page)).marks).toEqual({ Q1: 1, Q5: 1 });
});

test("scoring on the device takes in events that an earlier load left unsent, and those of a second tab", async () => {
  const page = await visit("/");
  const context = page.context();
  demo.refusesEvents = true;
  await goOn(page);
  await work(page);
  await eventually(() => waitingOnDevice(page)).toBeGreaterThanOrEqual(2);
  await page.reload();
  await page.click("#on-device");
  await page.waitForSelector("#source:text('On this device')");
  expect((await attemptOf(page)).events).toEqual([]);
  demo.refusesEvents = false;
  const second = await context.newPage();
  await second.goto(demo.url);
  await second.check("[value=A]");
  await work(second);
  await submit(second);
  await second.close();
  await page.click("[data-workings-action=submit]");
  await page.waitForSelector("h1:text('Already answered')");
  const gap = async () => {
    // The second tab left the API's own estimate there.
    await page.evaluate("localStorage['workings-demo'] = localStorage['workings-demo'].replace('trace', 'old')");
    await page.evaluate("dispatchEvent(new Event('online')); dispatchEvent(new Event('focus'))");
    await page.waitForFunction("JSON.parse(localStorage['workings-demo']).trace");
    const [onDevice] = await page.evaluate("JSON.parse(localStorage['workings-demo']).trace.slice(-1)");
    const { estimate, events } = await attemptOf(page);
    const answering = events.map(({ action }) => action).filter((action) => /^(choose|submit)/.test(action));
    expect(answering.join(" ")).toBe("choose:B choose:A choose:B submit submit");
    return Math.abs(onDevice.estimate - estimate.ability.estimate);
  };
  await eventually(gap).toBeLessThan(1e-5);
  // This page recorded no choice, so Q1's chance rests on the others' events.
  const shown = Number.parseInt(await page.textContent(".chances li >> text=%"), 10);
  expect(Math.abs(shown - 100 * (await attemptOf(page)).estimate.items.Q1.pCorrect)).toBeLessThanOrEqual(1);
});

test("a newcomer who is always right sees ability rise and its interval narrow, on accessible pages", async () => {
  const page = await visit("/", { viewport: { width: 375, height: 800 } });
  await page.waitForSelector("text=Start the test");
  expect(await accessibilityFaults(page)).toEqual([]);
  const first = (await attemptOf(page)).estimate.ability;
  const checked = new Set();
  for (const _ of DEMO_ITEMS) {
    const before = await shownAbility(page);
    await goOn(page);
    const { id, kind } = await work(page);
    if (id === "Q3") {
      await page.click("text=Calculator");
      for (const key of "80×.85=") await page.click(`#calculator >> text="${key}"`);
      expect(await page.textContent("output")).toBe("68");
    }
    if (id === "Q3" || !checked.has(kind)) expect(await accessibilityFaults(page)).toEqual([]);
    checked.add(kind);
    expect(await overflows(page)).toBe(false);
    await submit(page);
    expect(await page.textContent("h1")).toContain("Correct");
    expect(await shownAbility(page)).toBeGreaterThan(before < 1 ? before : before - 0.1);
  }
  await goOn(page);
  expect(await page.textContent("h1")).toContain("You scored 12 marks");
  const { estimate, events, finishedAt } = await attemptOf(page);
  expect(finishedAt).toBeDefined();
  expect(estimate.ability.estimate).toBeGreaterThan(1);
  expect(estimate.ability.se).toBeLessThan(0.7 * first.se);
  expect(events.filter(({ item, action }) => item === "Q2" && action !== "scroll").map(({ action }) => action)).toEqual(
    "enter drag:a drop:a:2 drag:b drop:b:3 drag:c drop:c:1 submit leave".split(" "),
  );
});

test("a wrong answer lowers ability, and a rapid one is flagged", async () => {
  const page = await visit("/");
  await goOn(page);
  await work(page, { right: false });
  await submit(page);
  expect(await shownAbility(page)).toBeLessThan(-0.2);
  // Time all but stands still, however slow the machine.
  await page.evaluate("{ let now = performance.now(); performance.now = () => ++now; }");
  await goOn(page);
  await work(page, { right: false, seconds: 0 });
  await submit(page);
  expect(await page.textContent("h1")).toContain("Rapid guess");
});

test("nothing is lost or doubled through a reload, a second tab, a closed tab, going offline and a restart", async () => {
  const page = await visit("/");
  const context = page.context();
  await goOn(page);
  await page.check("[value=A]");
  await page.reload();
  expect(await page.isChecked("[value=A]")).toBe(true);
  await page.check("[value=C]");
  const second = await context.newPage();
  await second.goto(demo.url);
  await second.check("[value=D]");
  await Promise.all([second.waitForEvent("close"), second.close({ runBeforeUnload: true })]);
  await context.setOffline(true);
  await page.check("[value=A]");
  await page.waitForSelector("#source.offline");
  await demo.stop();
  await context.setOffline(false);
  await page.check("[value=B]");
  await page.click("[data-workings-action=submit]");
  await page.waitForSelector("h1:text('Answer saved')");
  demo = await startDemo(scratch.folder, Number(new URL(demo.url).port));
  await page.waitForSelector("h1:has-text('Correct')");
  const choices = async () =>
    (await attemptOf(page)).events.flatMap(({ action }) => action.match(/(?<=choose:)./) ?? []);
  await eventually(choices).toEqual([..."ACDAB"]);
  expect((await attemptOf(page)).marks).toEqual({ Q1: 1 });
});

test("the browser, offline, gives the estimate of the API and the CLI within 1e-5", async () => {
  const page = await visit("/");
  for (const right of [true, false, true]) {
    await goOn(page);
    await work(page, { right });
    await submit(page);
  }
  const { id, student, events, marks, estimate } = await attemptOf(page);
  await page.click("#on-device");
  await page.waitForSelector("#source:text('On this device')");
  const [onDevice] = await page.evaluate("JSON.parse(localStorage['workings-demo']).trace.slice(-1)");
  expectClose(onDevice, estimate.ability);

  // A later page load has only the Cache API to load the model and the runtime from.
  const entry = scratch.path("pages/player/on-device.js");
  await build({ entryPoints: ["sdk/on-device/index.ts"], bundle: true, format: "esm", outfile: entry });
  scratch.write("pages/player/blank.html", "<!doctype html>");
  await page.goto(`${demo.url}/blank.html`);
  await page.evaluate("import('/on-device.js').then((module) => { window.onDevice = module; })");
  await page.context().setOffline(true);
  const inBrowser = await page.evaluate(
    async ([attempt, log]) => {
      const token = () => fetch("/demo/sittings");
      return (await onDevice.loadOnDeviceScorer({ attempt, token, wasm: "/demo/onnxruntime.wasm" })).score(log);
    },
    [id, { student, test: DEMO_TEST, events, marks }],
  );
  expectClose(inBrowser, estimate);

  const rows = events.map(({ item, action, time, itemType }) => [student, item, action, time, itemType].join());
  const logs = scratch.write("logs.csv", ["student,item,action,time,item_type", ...rows].join("\n"));
  const sheet = scratch.write("marks.csv", `student,${Object.keys(marks)}\n${student},${Object.values(marks)}\n`);
  const model = scratch.path("cache", globSync("demo-*", { cwd: scratch.path("cache") })[0]);
  const { stdout, stderr } = await workings(["score", model, "--logs", logs, "--marks", sheet, "--format", "jsonl"]);
  expect(stdout, stderr).not.toBe("");
  expectClose({ ...JSON.parse(stdout), test: DEMO_TEST }, estimate);
});

test("the dashboard shows a named class with flags, growth and strategies, two mocks and a batch job", async () => {
  const page = await visit("/demo/teacher", { viewport: { width: 390, height: 800 } });
  for (const reason of ["for 9 minutes", "Spent about"]) await page.getByText(reason).first().waitFor();
  expect(await page.getByText(/sim-\d|guest-/).count()).toBe(0);
  await page.getByText("Sim Alder").first().click();
  for (const text of ["Clearly up since", "calculator"]) await page.getByText(text).first().waitFor();

  await page.getByRole("button", { name: "Mock exams" }).click();
  await page.getByRole("heading", { name: "Second mock (simulated)" }).waitFor();

  await page.getByRole("button", { name: "Batch scoring" }).click();
  await page.getByText("With unfamiliar headings").click();
  await page.getByRole("button", { name: "Score", exact: true }).click();
  for (const [label, heading] of Object.entries({ Student: "who", Question: "screen", Action: "did" }))
    await page.getByRole("combobox", { name: label, exact: true }).selectOption(heading, { timeout: 90_000 });
  await page.getByRole("button", { name: "Score", exact: true }).click();
  await page.getByText("200 attempts scored").waitFor({ timeout: 90_000 });
  expect([await accessibilityFaults(page), await overflows(page)]).toEqual([[], false]);
});
