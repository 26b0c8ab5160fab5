/** The elements' first load, and what it costs Chromium's main thread to draw a class of 200 on 30 items. */
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import { serve } from "@hono/node-server";
import { range } from "d3-array";
import { build } from "esbuild";
import { Hono } from "hono";
import { chromium } from "playwright-core";
import { median } from "simple-statistics";
import { seededRandom } from "../core/random.ts";
import { dashboardOptions } from "../scripts/build-browser.ts";
import { firstLoadBytes } from "../scripts/first-load.ts";
import { printRow } from "./table.ts";

const STUDENTS = 200;
const ITEMS = range(30).map((place) => `Q${place + 1}`);
const REDRAWS = 10;

/** At each moment every student has done one more item and has a new ability, and a different tenth are flagged. */
function classAt(moment: number): object[] {
  const now = new Date().toISOString();
  return range(STUDENTS).map((student) => {
    const random = seededRandom(student);
    const done = Math.floor(18 * random()) + moment;
    const estimate = 4 * random() - 2 + 0.01 * moment;
    const isFlagged = (student + moment) % 10 === 0;
    return {
      id: `attempt-${student}`,
      student: `Student ${student}`,
      startedAt: now,
      lastEventAt: now,
      seconds: 60 * done,
      items: ITEMS,
      visited: ITEMS.slice(0, done + 1),
      currentItem: ITEMS[done],
      marks: Object.fromEntries(ITEMS.slice(0, done).map((item) => [item, Math.floor(3 * random())])),
      progress: { finished: false, reached: done + 1, marked: done, of: ITEMS.length },
      flagSchedule: isFlagged ? [{ code: "stuck", values: { item: ITEMS[done], seconds: 300 }, after: 0 }] : [],
      estimate: {
        items: Object.fromEntries(ITEMS.map((item) => [item, { pCorrect: random(), scoreValues: [0, 1, 2] }])),
        ability: { estimate, interval: [estimate - 0.6, estimate + 0.6], scale: "theta" },
      },
    };
  });
}

printRow("Dashboard's first load, gzipped", `${((await firstLoadBytes()) / 1000).toFixed(1)} KB`, "", "<= 40 KB");

const { outputFiles = [] } = await build({ ...dashboardOptions("built"), write: false });
const scripts = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
let moment = 0;
const app = new Hono()
  .get("/", (context) => context.html('<!doctype html><script type="module" src="workings-dashboard.js"></script>'))
  .get("/v1/*", (context) => context.json({ attempts: classAt(moment++) }))
  .get("/:name", (context) =>
    context.body(scripts.get(context.req.param("name")) ?? "", 200, { "Content-Type": "text/javascript" }),
  );
const server = serve({ fetch: app.fetch, port: 0, hostname: "127.0.0.1" });
await once(server, "listening");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
const page = await browser.newPage();
await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
const session = await page.context().newCDPSession(page);
await session.send("Performance.enable", { timeDomain: "threadTicks" });

async function busyMs(): Promise<number> {
  const { metrics } = await session.send("Performance.getMetrics");
  return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
}

/** From before a poll until the frame that shows it has been painted: parsing, script, style, layout and paint. */
async function nextDraw(): Promise<number> {
  const before = await busyMs();
  await page.evaluate(async () => {
    if (!document.querySelector("workings-class"))
      document.body.innerHTML = '<workings-class api="/" cohort="c" token="t"></workings-class>';
    await new Promise((heard) => addEventListener("workings-class-change", heard, { once: true }));
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  });
  return (await busyMs()) - before;
}

const first = await nextDraw();
const redraws: number[] = [];
while (redraws.length < REDRAWS) redraws.push(await nextDraw());
const rows = await page.locator("tbody tr").count();
await browser.close();
server.close();
if (rows !== STUDENTS) throw new Error(`${rows} rows were drawn.`);
const redrawn = `${median(redraws).toFixed(0)} ms (slowest ${Math.max(...redraws).toFixed(0)}; first draw ${first.toFixed(0)})`;
printRow("Live class of 200 on 30 items, redrawn with every row changed (CPU)", redrawn, "", "< 100 ms");
