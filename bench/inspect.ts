/**
 * What the report on a model costs: gathering its figures in training, writing the page, and opening it in Chromium.
 * Every cohort is simulated. For the page, a model of 20 items is trained and its items are repeated under new names, so that
 * every card is as full as a well-used item's. `--quick` uses a tenth of the sizes.
 */
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { cumsum, median, range } from "d3-array";
import { chromium } from "playwright-core";
import type { Manifest } from "../core/bundle.ts";
import type { IrtItem } from "../core/marks/model.ts";
import { formatNumber } from "../core/text.ts";
import { findingsOf } from "../reports/inspect/findings.ts";
import { itemFacts } from "../reports/inspect/item-facts.ts";
import { modelReport } from "../reports/inspect/report.ts";
import { observeCohort } from "../training/inspect/observe.ts";
import { fitLayout } from "../training/logs/fit-layout.ts";
import { simulate } from "../training/simulate/simulate.ts";
import { train } from "../training/train.ts";
import { repeatItems } from "./repeat-items.ts";
import { printRow, timed } from "./table.ts";

const SCALE = process.argv.includes("--quick") ? 0.1 : 1;
const TRAINED_ITEMS = 20;
const OPENINGS = 3;
const AFTER_PAINT =
  "new Promise((painted) => requestAnimationFrame(() => setTimeout(() => painted(performance.now()))))";

async function benchPage(itemCount: number): Promise<void> {
  const { attempts, items } = simulate({ students: 300, items: TRAINED_ITEMS, seed: 1 });
  const { id, manifest } = await train(attempts, { items, threads: 1 });
  const large = repeatItems(manifest, itemCount / TRAINED_ITEMS);
  const { result: html, cpuSeconds } = await timed(() => modelReport({ id, manifest: large }));
  const name = `Report on ${formatNumber(itemCount)} items`;
  printRow(`${name}: writing`, `${cpuSeconds.toFixed(1)} s of CPU; file ${(html.length / 1e6).toFixed(1)} MB`);

  const folder = await mkdtemp(join(tmpdir(), "workings-bench-"));
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  try {
    const file = join(folder, "report.html");
    await writeFile(file, html);
    const openings: { seconds: number; cpuSeconds: number }[] = [];
    for (const _ of range(OPENINGS)) {
      const page = await browser.newPage();
      const session = await page.context().newCDPSession(page);
      await session.send("Performance.enable", { timeDomain: "threadTicks" });
      // At the last item, so that the whole file must have been read.
      await page.goto(`${pathToFileURL(file)}#item-${large.marks?.items.at(-1)?.id}`);
      const seconds = Number(await page.evaluate(AFTER_PAINT)) / 1000;
      const { metrics } = await session.send("Performance.getMetrics");
      openings.push({
        seconds,
        cpuSeconds: metrics.find((metric) => metric.name === "TaskDuration")?.value ?? Number.NaN,
      });
      await page.close();
    }
    const middle = (figure: "seconds" | "cpuSeconds"): string | undefined =>
      median(openings, (own) => own[figure])?.toFixed(1);
    printRow(
      `${name}: opening at the last item, in Chromium`,
      `${middle("seconds")} s (${middle("cpuSeconds")} s of main-thread CPU)`,
      "",
      "under 3 s",
    );
  } finally {
    await browser.close();
    await rm(folder, { recursive: true });
  }
}

/** The curves are the simulator's own, so that no model need be fitted. */
async function benchGathering(itemCount: number, students: number): Promise<void> {
  const { attempts, items } = simulate({ students, items: itemCount, form: 30, seed: 1 });
  const curves = items.map(
    ({ id, scoreValues, discrimination, steps }): IrtItem => ({
      id,
      scoreValues,
      slope: discrimination,
      intercepts: [0, ...cumsum(steps, (step) => -discrimination * step)],
      students,
    }),
  );
  const marks = { items: curves, ability: { mean: 0, sd: 1 } };
  const { layout } = fitLayout(attempts);
  const { result, cpuSeconds } = await timed(() => observeCohort(attempts, { items, marks, layout }));
  printRow(
    `The report's figures, in training: ${formatNumber(itemCount)} items, ${formatNumber(students)} students of 30 items each`,
    `${cpuSeconds.toFixed(1)} s of CPU; ${(JSON.stringify(result).length / 1e6).toFixed(2)} MB of the card`,
  );
  const manifest = { marks, card: { observed: result } } as Manifest;
  const findings = [...findingsOf(itemFacts(manifest), marks.ability).values()].flat();
  const doubted = findings.filter(({ kind }) => ["key", "reversed", "lure", "weak"].includes(kind));
  printRow(
    "Of those sound items, told to check the key, the marking, a distractor or the discrimination",
    formatNumber(doubted.length),
  );
}

await benchPage(1000 * SCALE);
await benchGathering(5000 * SCALE, 20_000 * SCALE);
