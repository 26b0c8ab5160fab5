import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { draftFrom, EMPTY_DRAFT, withFiles } from "../../dashboard/batch/draft.ts";
import { logsCsv } from "../../formats/logs/write.ts";
import { logText, performRun, simulation, students } from "../functions/jobs/support.ts";
import { BROWSERS } from "../support/browsers.ts";
import { focusedText, screenFaults, setDark, shownText, startDashboard, tabTo } from "../support/dashboard.ts";
import { memoryStore } from "../support/memory-store.ts";
import { scratchFolder } from "../support/scratch.ts";

const scratch = scratchFolder();
const store = memoryStore();
const runs = [];
const jobs = { hasGpu: false, start: async (run) => void runs.push(run) };
const site = await startDashboard({ entry: "dashboard/batch/index.ts", store, jobs });
await site.host.publishModel("mock", simulation.bundle);
afterAll(() => site.stop());

const [header, ...rows] = logText.trim().split("\n");
const INTERNAL = /--[a-z]|https?:|\/v1\/|reading\.|[0-9a-f]{8}-|Failed to fetch|undefined/;
const QUICK_POLLS = "{ const wait = setTimeout; setTimeout = (work, ms) => wait(work, ms === 1000 ? 100 : ms); }; 0";
const soon = (read) => expect.poll(read, { timeout: 30_000, interval: 50 });

test("two files of one name are both scored, unless one corrects the other, and a name is read by whole words", () => {
  const [first, second] = ["11A", "11B!"].map((text) => new File([text], "benchmark-scored.csv"));
  const { files } = withFiles(EMPTY_DRAFT, [first, second, first, new File([], "mock_marks.csv")]);
  expect(files.map(({ file, role }) => [file.size, role])).toEqual([
    [3, "logs"],
    [4, "logs"],
    [0, "marks"],
  ]);
  const mended = withFiles(draftFrom({ request: {} }, files.slice(0, 1)), [second]);
  expect(mended.files.map(({ file }) => file.size)).toEqual([4]);
});

describe.each(Object.keys(BROWSERS))("%s", (name) => {
  let browser: Awaited<ReturnType<typeof BROWSERS.Chromium>>;
  let page: Awaited<ReturnType<typeof site.open>>;
  beforeAll(async () => {
    browser = await BROWSERS[name]();
  });
  afterEach(async () => {
    site.intercept = undefined;
    runs.length = 0;
    expect(page.errors).toEqual([]);
    await page.close();
  });
  afterAll(() => browser?.close());

  async function open(grants = ["jobs"]) {
    const { id, token } = await site.host.openCohort({ test: "mock", cohort: crypto.randomUUID(), grants });
    page = await site.open(browser, "workings-batch", { token, cohort: id, titles: { Q2: "Ratio" } }, { width: 390 });
    await page.evaluateOnNewDocument(QUICK_POLLS);
    await page.evaluate(QUICK_POLLS);
    if (grants.length > 0) await shows("Choose files");
  }
  async function shows(text) {
    await soon(() => shownText(page)).toContain(text);
    expect(await shownText(page)).not.toMatch(INTERNAL);
  }
  const click = async (text, options) => (await page.$(`>>> button::-p-text(${text})`)).click(options);
  const choose = async (file, text) => (await page.$(">>> input[type=file]")).uploadFile(scratch.write(file, text));
  const drop = async (files) =>
    (await page.$(">>> .batch")).evaluate((zone, files) => {
      const event = new Event("drop", { cancelable: true });
      const dropped = Object.entries(files).map(([name, text]) => new File([text], name));
      zone.dispatchEvent(Object.assign(event, { dataTransfer: { types: ["Files"], files: dropped } }));
    }, files);
  async function work() {
    await soon(() => runs.length).toBe(1);
    await performRun(store, runs.shift());
  }
  async function press(text) {
    await tabTo(page, text);
    await page.keyboard.press("Enter");
  }
  async function look(shot) {
    if (!process.env.SHOTS) return;
    await page.screenshot({ path: `${process.env.SHOTS}/${name}-${shot}.png`, fullPage: true });
  }

  test("columns are mapped by keyboard, through a reload, and the results are downloaded", async () => {
    const foreign = ["Wer,Was,Tat,Wann,Art", ...rows].join("\n");
    await open();
    await look("empty");
    await choose("klasse.csv", foreign);
    await shows("Ready to score");
    await press("Score");
    await work();
    await shows("To name it, use the “Student” list.");
    expect(await focusedText(page)).toBe("Change how the files are read");
    for (const [label, heading] of Object.entries({ Student: "Wer", Question: "Was", Action: "Tat", Time: "Wann" })) {
      await tabTo(page, label);
      await page.keyboard.type(heading);
    }
    expect(await screenFaults(page)).toEqual([]);
    await look("map");
    await page.reload();
    await shows("Add klasse.csv again");
    await choose("klasse.csv", foreign);
    await soon(() => shownText(page)).not.toContain("Add klasse.csv again");
    await press("Score");
    await work();
    await shows(`${students.length} attempts scored`);
    expect(await shownText(page)).not.toContain("Failed");

    await page.evaluate(`HTMLAnchorElement.prototype.click = function () { window.savedAs = this.download; };
      URL.createObjectURL = (blob) => { window.saved = blob; return "blob:"; }; 0`);
    await press("Download results");
    await soon(() => page.evaluate("window.savedAs")).toBe("estimates.csv");
    const lines = (await page.evaluate("saved.text()")).trim().split("\n").slice(1);
    expect(lines.map((line) => line.split(",")[0]).sort()).toEqual(students);
  });

  test("a useless file fails with its cause, a changed item is named, and two clicks have one effect", async () => {
    await open();
    await drop({ "empty.csv": header });
    await click("Score", { count: 2 });
    await work();
    await shows("There is nothing to score");
    await click("Start again");

    const edited = simulation.attempts.map((attempt) => ({
      ...attempt,
      events: attempt.events.map((event) =>
        event.item === "Q2" && !/^(enter|leave)$/.test(event.action) ? { ...event, action: "scribble" } : event,
      ),
    }));
    const marks = edited.map(({ student, marks }) => [student, marks.Q1, marks.Q2, marks.Q3, marks.Q4].join());
    await drop({
      "term.csv": [...logsCsv(edited)].join(""),
      "marks.csv": ["student,Q1,Q2,Q3,Q4", ...marks].join("\n"),
    });
    await click("Score");
    await work();
    await shows("1 question has changed since the model was trained, and did not count towards ability Ratio");
    await setDark(page, true);
    expect(await screenFaults(page)).toEqual([]);
    await look("done");

    await click("Delete", { count: 2 });
    await click("Delete, with its results", { count: 2 });
    await soon(() => shownText(page)).not.toContain("term.csv");
    await page.reload();
    await shows("empty.csv Failed");
    expect(runs).toEqual([]);
  });

  if (name !== "Chromium") return;

  test("a job is followed through a reload and a hanging connection, and is stopped and carried on", async () => {
    await open();
    await drop({ "logs.csv": logText });
    await click("Score");
    await shows("logs.csv Reading");
    await page.reload();
    await shows("logs.csv Reading");
    await page.evaluate(
      "{ const { timeout } = AbortSignal; AbortSignal.timeout = (ms) => timeout.call(AbortSignal, ms / 5); }",
    );
    site.intercept = () => new Promise(() => {});
    await shows("The server is not answering");
    site.intercept = undefined;
    await soon(() => shownText(page)).not.toContain("not answering");
    await click("Stop", { count: 2 });
    await shows("logs.csv Stopped");
    runs.length = 0;
    await click("Carry on");
    await work();
    await shows("attempts scored");
  });

  test("a token without the grant is told so", async () => {
    await open([]);
    await shows("You do not have access to this.");
  });
});
