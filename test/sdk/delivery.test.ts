import { expect, test } from "vitest";
import { startServer } from "../support/api.ts";
import { freePort } from "../support/ports.ts";
import { CHOICES, captureHarness, entered, eventually, flush, waitingOnDevice } from "./harness.ts";

const harness = captureHarness();
const down = () => harness.intercept(() => harness.answer(503));
const up = () => harness.intercept(undefined);
const choices = (log) => log.filter((entry) => entry.includes("choose"));
const numbered = (count) => Array.from({ length: count }, (_, index) => `Q1 step:${index}`);
const steps = (log) => log.filter((entry) => entry.includes("step"));
const takeSteps = (page, count) =>
  page.evaluate((count) => {
    for (let index = 0; index < count; index++) capture.act(`step:${index}`, "Q1");
  }, count);

test("an answer arrives when the tab is closed at once", async () => {
  const { page, stored } = await harness.sit(CHOICES);
  await page.click("[value=B]");
  await page.close({ runBeforeUnload: true });
  await eventually(async () => (await stored()).filter((entry) => entry !== "Q1 hidden")).toEqual([
    "Q1 enter",
    "Q1 choose:B",
    "Q1 leave",
  ]);
});

test("where nobody watches, answers are held, and still all arrive when the tab is closed", async () => {
  const { page, stored } = await harness.sit(CHOICES);
  await entered(page, "Q1");
  await flush(page);
  await page.click("[value=A]");
  await page.waitForTimeout(2500);
  expect(choices(await stored())).toEqual([]);
  await page.click("[value=B]");
  await page.close({ runBeforeUnload: true });
  await eventually(async () => choices(await stored())).toEqual(["Q1 choose:A", "Q1 choose:B"]);
});

test("an answer given offline, just before the tab closes, arrives at the next load", async () => {
  const { page, open, log, context } = await harness.sit(CHOICES);
  await flush(page);
  down();
  await page.click("[value=B]");
  await Promise.all([page.waitForEvent("close"), page.close({ runBeforeUnload: true })]);
  const next = await open();
  await context.setOffline(true);
  up();
  await next.click("[value=A]");
  expect(await flush(next)).toBe(false);
  await context.setOffline(false);
  expect(choices(await log(next))).toEqual(["Q1 choose:B", "Q1 choose:A"]);
});

test("an answer outlives a tab that is closed before IndexedDB has written it, and leaves localStorage again", async () => {
  const { page, open, log } = await harness.sit(CHOICES);
  await flush(page);
  down();
  await page.evaluate("IDBTransaction.prototype.commit = IDBTransaction.prototype.abort");
  await page.click("[value=B]");
  await Promise.all([page.waitForEvent("close"), page.close({ runBeforeUnload: true })]);
  const next = await open();
  await eventually(() => next.evaluate("localStorage.length")).toBe(0);
  up();
  expect(choices(await log(next))).toEqual(["Q1 choose:B"]);
});

test("over 70 KB queued when the page goes all arrives, and the host can still send a beacon", async () => {
  const beacon = `addEventListener("pagehide", () => localStorage.beacon = navigator.sendBeacon("/save", "x".repeat(30000)))`;
  const { page, log } = await harness.sit(CHOICES);
  await page.evaluate(beacon);
  await flush(page);
  await takeSteps(page, 1500);
  expect(await page.evaluate("JSON.stringify(seen).length")).toBeGreaterThan(70_000);
  await page.reload();
  expect(steps(await log())).toEqual(numbered(1500));
  expect(await page.evaluate("localStorage.beacon")).toBe("true");
  expect(await waitingOnDevice(page)).toBe(0);
});

test.each([
  ["a 503", () => harness.answer(503)],
  ["a web filter's 200", () => harness.answer(200, "<h1>Blocked</h1>")],
  ["a lost acknowledgement", async (request) => (await harness.api.app.fetch(request)) && harness.answer(502)],
])("after %s the events are sent again unasked, and stored once", async (_, fail) => {
  const { page, stored } = await harness.sit("");
  harness.intercept((request) => {
    up();
    return fail(request);
  });
  await takeSteps(page, 3);
  expect(await flush(page)).toBe(false);
  await eventually(() => waitingOnDevice(page)).toBe(0);
  expect(await stored()).toEqual(["Q1 enter", ...numbered(3)]);
});

test("while the server is down, the waits between tries grow however busy the student is", async () => {
  const { page } = await harness.sit("", {
    before: `window.waits = []; const later = setTimeout;
      window.setTimeout = (work, wait) => (wait >= 500 && wait <= 30000 && waits.push(wait), later(work, 1e6));`,
  });
  harness.intercept(() => takeSteps(page, 1).then(() => harness.answer(503)));
  await takeSteps(page, 1);
  for (let tries = 0; tries < 8; tries++) await flush(page);
  const waits = await page.evaluate("waits.slice(-8)");
  const longest = [1, 2, 4, 8, 16, 30, 30, 30].map((seconds) => 1000 * seconds);
  expect(longest.map((most, index) => waits[index] >= most / 2 && waits[index] <= most)).not.toContain(false);
  expect(new Set(waits).size).toBe(8);
});

test("an expired token is renewed, even after the first try at renewal fails", async () => {
  const { page, log, ticket } = await harness.sit("", {
    tokenSeconds: 1,
    options: `token: () => window.tokens ? tokens.shift()() : new Promise((_, reject) => reject(new Error("Not yet")))`,
  });
  await eventually(() =>
    harness.api
      .as(ticket.token)
      .appendEvents(ticket.id, { stream: "s", events: [] })
      .catch(({ code }) => code),
  ).toBe("token-expired");
  await page.evaluate(`tokens = [() => "${ticket.token}", () => Promise.reject(new Error("Down")), freshToken]`);
  await takeSteps(page, 3);
  expect(await flush(page)).toBe(false);
  expect(steps(await log())).toEqual(numbered(3));
  expect(await page.evaluate("faults")).toEqual(["Error: Down"]);
});

test("an unsent event is stored once when a second tab opens", async () => {
  const { page, open, log } = await harness.sit("");
  down();
  await takeSteps(page, 1);
  await flush(page);
  const second = await open();
  await second.evaluate("capture.act('choose:A', 'Q2')");
  expect(await flush(second)).toBe(false);
  up();
  await Promise.all([flush(page), flush(second)]);
  expect(await log()).toEqual(["Q1 enter", "Q1 step:0", "Q2 enter", "Q2 choose:A"]);
});

test("with the collector down and storage nearly full, the host can still save", async () => {
  const { page, log } = await harness.sit("");
  down();
  await page.evaluate(() => {
    localStorage.room = "x".repeat(2000);
    for (let size = 2 ** 22; size >= 1; size /= 2) {
      try {
        localStorage[size] = "x".repeat(size);
      } catch {}
    }
    localStorage.removeItem("room");
  });
  await takeSteps(page, 2000);
  await flush(page);
  expect(await waitingOnDevice(page)).toBe(2001);
  await page.evaluate(`localStorage.room = "x".repeat(2000)`);
  up();
  expect(steps(await log())).toEqual(numbered(2000));
});

test("where storage is forbidden, events are delivered from memory", async () => {
  const { page, log, uncaught } = await harness.sit("", { before: `indexedDB.open = () => { throw new Error("No") }` });
  await takeSteps(page, 60);
  expect(steps(await log())).toEqual(numbered(60));
  expect(await page.evaluate("faults")).toEqual(["Error: No"]);
  expect(uncaught).toEqual([]);
});

test("storage that never answers does not hold up handing in", async () => {
  const { page, stored } = await harness.sit("", { before: "indexedDB.open = () => ({})" });
  await takeSteps(page, 1);
  expect(await page.evaluate("capture.stop()")).toBe(true);
  expect(await stored()).toEqual(["Q1 enter", "Q1 step:0", "Q1 leave"]);
});

// Sleep looks like the forward jump: the wall clock moves on while the monotonic one stands still.
test.each([
  [10, "up"],
  [-10, "up"],
  [10, "down"],
  [-10, "down"],
])("order and durations survive the clock jumping %i minutes and a reload, collector %s", async (minutes, state) => {
  const before = "const wall = Date.now; Date.now = () => wall() + Number(localStorage.jump ?? 0)";
  const started = Date.now();
  const { page, log, events } = await harness.sit(CHOICES, { before });
  if (state === "down") down();
  await page.click("[value=A]");
  await flush(page);
  await page.evaluate(`localStorage.jump = ${minutes * 60_000}`);
  await page.click("[value=B]");
  await page.reload();
  await page.click("[value=A]");
  up();
  expect(choices(await log())).toEqual(["Q1 choose:A", "Q1 choose:B", "Q1 choose:A"]);
  const times = (await events()).map(({ time }) => time);
  expect(times.at(-1) - times[0]).toBeLessThan((Date.now() - started) / 1000);
});

test("a refused batch is kept, and holds up nothing after it", async () => {
  const { page, stored, log } = await harness.sit("");
  harness.intercept(() => harness.answer(400));
  await takeSteps(page, 1);
  expect(await flush(page)).toBe(false);
  up();
  await page.evaluate("capture.act('later')");
  await flush(page);
  expect(await stored()).toEqual(["Q1 later"]);
  await page.reload();
  expect((await log()).slice(0, 3)).toEqual(["Q1 enter", "Q1 step:0", "Q1 later"]);
});

test("the queue is bounded, and says so once", async () => {
  const { page } = await harness.sit("");
  down();
  await takeSteps(page, 20_100);
  expect(await page.evaluate("seen.length")).toBe(20_000);
  expect((await page.evaluate("faults")).filter((fault) => fault.includes("at most 20000"))).toHaveLength(1);
});

test("erasing the student clears the device", async () => {
  const { page, student } = await harness.sit(CHOICES);
  await entered(page, "Q1");
  await harness.api.host.eraseStudent(student);
  await page.click("[value=A]");
  await flush(page);
  await page.click("[value=B]");
  expect(choices(await page.evaluate("seen.map(({ action }) => action)"))).not.toContain("choose:B");
  expect(await waitingOnDevice(page)).toBe(0);
});

test("nothing is lost or doubled when the server is killed and started again", async () => {
  const args = [
    "--data",
    harness.scratch.path("served"),
    "--origin",
    harness.site.url,
    "--port",
    `${await freePort()}`,
  ];
  let server = await startServer(args);
  try {
    const { page, log } = await harness.sit(CHOICES, { url: server.url, host: server.host });
    await page.click("[value=A]");
    await flush(page);
    await takeSteps(page, 300);
    await Promise.all([flush(page), server.stop("SIGKILL")]);
    await page.click("[value=B]");
    expect(await flush(page)).toBe(false);
    server = await startServer(args);
    expect(await log()).toEqual(["Q1 enter", "Q1 choose:A", ...numbered(300), "Q1 choose:B"]);
  } finally {
    await server.stop();
  }
});
