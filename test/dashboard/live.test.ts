/** The class, the student, the item and the page, in both browsers. The two run side by side, since they mostly wait. */
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, test } from "vitest";
import { dashboardApp } from "../../functions/http/dashboard.ts";
import { buildDashboard } from "../../scripts/build-browser.ts";
import { BROWSERS } from "../support/browsers.ts";
import { smallBundle } from "../support/bundle.ts";
import { partWay, sit } from "../support/classroom.ts";
import { focusedText, screenFaults, setDark, shownText, startDashboard, tabTo } from "../support/dashboard.ts";
import { scratchFolder } from "../support/scratch.ts";
import { answering, glancing, ITEMS, sitting } from "../support/sittings.ts";

const built = scratchFolder();
await buildDashboard(built.path("dashboard"));
const french = JSON.stringify({ "page.exam": "Examens blancs", "class.heading": "Classe en direct" });
built.write("dashboard/fr.html", readFileSync("dashboard/index.html", "utf8").replace(">{}<", `>${french}<`));
const { bundle, attempts: simulated } = await smallBundle();
const names = { s1: "Zoë <b>Young</b>", s2: "Ben Carter", s3: "Amara Okafor", s4: "Dev Patel", s5: "Dev Patel" };
const titles = { Q1: "Fractions", Q3: "Angles" };
/** A URL, a flag of the CLI, or one of the server's ids. */
const NOT_FOR_TEACHERS = /https?:|\/v1\/| --[a-z]|[0-9a-f]{16}|undefined|NaN|Failed to fetch/;

/** A class on a test with no model: one has closed the tab, one is rushing, one has finished, and two have other forms. */
async function unmodelledClass(host) {
  const where = { test: "new", cohort: "11A", items: ITEMS.slice(0, 8) };
  await host.putBank("new", [{ item: "Q1", max: 2 }]);
  const marked = (marks, choice) => ({ marks, choices: { Q1: choice } });
  const closed = sitting(answering(["Q1", "Q2"]), {
    open: "Q3",
    student: "s1",
    quiet: 900,
    ...marked({ Q1: 0, Q2: 1 }, "B"),
  });
  await sit(host, closed, where);
  await sit(host, sitting(glancing(ITEMS.slice(0, 7), "choose:C"), { student: "s2" }), where);
  const done = sitting(answering(where.items), { student: "s3", finished: true, ...marked({ Q1: 2 }, "A") });
  await sit(host, done, where);
  await sit(host, sitting(answering(["Q1"]), { open: "Q9", student: "s4", ...marked({ Q1: 0 }, "B") }), {
    ...where,
    items: ["Q1", "Q9", "Q11"],
  });
  await host.startAttempt({ ...where, student: "s5" });
  const { id, token } = await host.openCohort({ test: "new", cohort: "11A" });
  return { cohort: id, token, names, titles };
}

async function modelledClass(host) {
  await host.publishModel("mock", bundle);
  const where = { test: "mock", cohort: "11B" };
  await sit(
    host,
    { ...partWay(simulated[9], 4), student: "s1", quiet: 9e5 },
    { ...where, cohort: "10B", attempt: "autumn" },
  );
  const ids = [];
  // This host names no form and finishes nothing, as one written for 0.1.0.
  for (const [k, done] of [4, 4, 4, 2].entries())
    ids.push(await sit(host, { ...partWay(simulated[k], done), student: `s${k + 1}`, finished: false }, where));
  const { id: cohort, token } = await host.openCohort(where);
  return { cohort, token, ids };
}

const runs = [];
for (const name of Object.keys(BROWSERS)) {
  const site = await startDashboard();
  site.pages.route("/", dashboardApp(built.folder));
  runs.push({ name, site, unmodelled: await unmodelledClass(site.host), modelled: await modelledClass(site.host) });
}

describe.concurrent.each(runs)("in $name", ({ name, site, unmodelled, modelled }) => {
  let browser;
  beforeAll(async () => {
    browser = await BROWSERS[name]();
  });
  afterAll(async () => {
    await browser?.close();
    site.stop();
  });

  /** A browser shows one tab at a time, and a hidden one does not poll. */
  let turn = Promise.resolve();
  const inTurn = (title, body) =>
    test(title, ({ expect }) => {
      const helpers = (page) => ({
        shows: (text) => expect.poll(() => shownText(page), { timeout: 40_000, interval: 150 }).toMatch(text),
        click: async (text) => (await page.waitForSelector(`>>> button::-p-text(${text})`)).click(),
        async isSound() {
          expect(await screenFaults(page)).toEqual([]);
          expect(await shownText(page)).not.toMatch(NOT_FOR_TEACHERS);
          expect(page.errors ?? []).toEqual([]);
        },
      });
      const result = turn.then(() => body(expect, helpers));
      turn = result.catch(() => {});
      return result;
    });

  inTurn(
    "with no model, a keyboard finds who needs a look and why, opens them, and a reload keeps the view",
    async (expect, helpers) => {
      const page = await site.open(browser, "workings-class", unmodelled, { width: 390, dark: true });
      const { shows, isSound } = helpers(page);
      await shows(/Need a look 2 In progress 3 Finished 1 Not started 1/);
      await shows(
        /Ben Carter Rushing Spent about 2 seconds .* Zoë <b>Young<\/b> Gone quiet Nothing recorded for [12]\d minutes\. Last active [12]\d min ago, on Angles 3 of 8 reached .* Dev Patel 1 .* 2 of 3 reached .* Dev Patel 2 Not started .* Amara Okafor Finished .* 2 of 2/,
      );
      await isSound();

      await tabTo(page, "Zoë");
      await page.keyboard.press("Enter");
      await shows(/Why they need a look Gone quiet .* Step 3 of 3 Angles/);
      expect(await focusedText(page)).toBe("← Back");
      await tabTo(page, "Step");
      await page.keyboard.press("Home");
      await shows(
        /Step 1 of 3 Fractions First visit, for 1 min\. Result ✗ No marks 0 of 2 What they did 0:00 Opened it 0:30 Chose A 1:00 Left it/,
      );
      await isSound();

      await tabTo(page, "Fractions");
      await page.keyboard.press("Enter");
      const wrong = /Got it right 1 of 3 .* half marks or fewer Answered B 2 students ✗ Dev Patel .* Zoë/;
      await shows(wrong);
      await isSound();
      await page.reload();
      await shows(wrong);
      expect(await page.evaluate("JSON.stringify(sessionStorage)")).not.toMatch(/s1|Zo/);
      await tabTo(page, "← Back");
      await page.keyboard.press("Enter");
      await shows(/Their work, step by step/);
      await page.keyboard.press("Enter");
      await shows(/Live class/);
      await expect.poll(() => focusedText(page), { timeout: 40_000 }).toBe(names.s1);
      await page.close();
    },
  );

  inTurn(
    "with a model, a mouse reads ability, an earlier attempt and the questions, in the host's theme and words",
    async (expect, helpers) => {
      const { cohort, token, ids } = modelled;
      const page = await site.open(browser, "workings-class", {
        cohort,
        token,
        names,
        wording: { "class.finished": "Terminé", "live.progress": "{reached} vues" },
      });
      const { shows, click, isSound } = helpers(page);
      await shows(/In progress 1 Terminé 3 .* 4 vues/);
      await isSound();
      const colour = await page.evaluate(() => {
        const element = document.querySelector("workings-class");
        document.body.style.setProperty("--workings-accent", "rgb(90, 20, 140)");
        window.heard = [];
        addEventListener("workings-student-open", (event) => heard.push(event.detail) === 1 && event.preventDefault());
        return getComputedStyle(element.shadowRoot.querySelector(".link")).color;
      });
      expect(colour).toBe("rgb(90, 20, 140)");

      await click("Ben Carter");
      await click("Zoë");
      expect(await page.evaluate("heard")).toEqual([
        { student: "s2", attempt: ids[1] },
        { student: "s1", attempt: ids[0] },
      ]);
      await shows(/Ability after each step.* Ability so far .* mock This attempt .* mock \(autumn\)/);
      const [, steps] = /Step (\d+) of \1/.exec(await shownText(page));
      await click("Previous");
      await shows(`Step ${steps - 1} of ${steps}`);
      await isSound();
      await click("Back");
      await click("Questions");
      await shows(/Reached by How it went .* 4 students/);
      await page.close();
    },
  );

  inTurn(
    "a connection that hangs is said, and recovers; a refusal is plain, and a new token mends it",
    async (expect, helpers) => {
      const page = await site.open(browser, "workings-class", unmodelled);
      const { shows, isSound } = helpers(page);
      await shows(/Live class Live /);
      site.intercept = () => new Promise(() => {});
      await shows(
        /Not updating Pause The server is not answering\. Trying again… This is how things stood at \d\d:\d\d:\d\d\./,
      );
      site.intercept = undefined;
      await site.host.startAttempt({ test: "new", cohort: "11A", student: "latecomer" });
      await shows(/Live class Live Pause Need a look .* latecomer/);

      const setToken = (token) =>
        page.$eval("workings-class", (element, token) => void Object.assign(element, { token }), token);
      await setToken("spent");
      await shows(
        /Not updating Pause Your access has run out\. Open this page again from your course\. Try again This is how/,
      );
      await isSound();
      await setToken(modelled.token);
      await shows(/^Host Live class You do not have access to this\. .* Try again$/);
      await setToken(unmodelled.token);
      await shows(/Live class Live Pause Need a look/);
      expect(page.errors).toEqual([]);
      await page.close();
    },
  );

  inTurn(
    "the link opens the page, which keeps its view and offers batch scoring only where it is granted",
    async (expect, helpers) => {
      const { cohort, token } = unmodelled;
      const page = await browser.newPage();
      const { shows, click, isSound } = helpers(page);
      await page.setViewport({ width: 390, height: 800 });
      await page.goto(
        `${site.url}/dashboard/#${new URLSearchParams({ cohort, token, title: "11A <maths>", names: JSON.stringify(names) })}`,
      );
      await shows(/11A <maths> Live class Mock exams Live class Live .* Ben Carter/);
      expect(await page.evaluate("location.hash")).toBe("");
      await setDark(page, true);
      await isSound();
      await click("Mock exams");
      await page.reload();
      await shows(/11A <maths> Live class Mock exams Drop a mock exam/);
      const granted = await site.host.openCohort({ test: "new", cohort: "11B", grants: ["jobs"] });
      await page.goto(
        `${site.url}/dashboard/?again#${new URLSearchParams({ cohort: granted.id, token: granted.token })}`,
      );
      await shows(/Mock exams Batch scoring .* Nobody has started yet/);
      await page.goto(`${site.url}/dashboard/fr.html#${new URLSearchParams({ cohort, token })}`);
      await click("Live class");
      await shows(/Examens blancs Classe en direct/);
      await page.close();
    },
  );
});
