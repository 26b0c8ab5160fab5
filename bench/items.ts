/**
 * The headline: a simulated test of 30 items, trained on and scored by the built command beside pandas and LightGBM, in
 * one run. Needs `npm run build`, GNU time and a `PYTHON` with pandas and lightgbm.
 *
 *   node --conditions=workings-source bench/items.ts [PART...] [--quick] [--keep FOLDER]
 *
 * The parts are `variants` (marks, JSON Lines, every core, shuffled rows and the library) and `million`, which needs 14 GB
 * of disk. `headline` alone leaves both out, and the default is `variants`. `--keep` keeps the simulated files for another run.
 */
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { max, shuffler } from "d3-array";
import { seededRandom } from "../core/random.ts";
import { createScorer } from "../core/scorer.ts";
import { formatNumber } from "../core/text.ts";
import { readAttempts } from "../formats/logs/read.ts";
import { readRows } from "../formats/table/rows.ts";
import { openBundle } from "../runtime/bundle-folder.ts";
import { loadOnnxRuntime } from "../runtime/onnx.ts";
import { LOG_LOSS, printComparison } from "./margin.ts";
import { type Measured, measure, memoryText, timeText } from "./processes.ts";
import { printRow, timed } from "./table.ts";

const { values, positionals } = parseArgs({
  options: { quick: { type: "boolean" }, keep: { type: "string" } },
  allowPositionals: true,
});
const parts = positionals.length > 0 ? positionals : ["variants"];
const [TRAINED, SCORED, MOST] = values.quick ? [500, 4000, 40_000] : [2000, 20_000, 1_000_000];

const folder = await mkdtemp(join(tmpdir(), "workings-bench-"));
const [train, test] = ["train", "test"].map((name) => join(values.keep ?? folder, name));
const [model, ours, theirs, otherLogs] = ["model", "ours.csv", "theirs.csv", "logs.csv"].map((name) =>
  join(folder, name),
);
const logs = join(test, "logs.csv");

const workings = (...args: string[]): Promise<Measured> =>
  measure(process.execPath, [join(import.meta.dirname, "../dist/cli/bin.js"), ...args]);
const score = (log: string, ...args: string[]): Promise<Measured> =>
  workings("score", model, "--logs", log, "--out", ours, ...args);

/** By student, and then by column. */
async function numbersIn(path: string): Promise<Map<string, Map<string, number>>> {
  const [header, ...rows] = (await readRows(path)).rows.map(({ cells }) => cells);
  const numbersOf = (cells: string[]): Map<string, number> =>
    new Map(cells.flatMap((cell, column) => (cell === "" ? [] : [[header[column], Number(cell)]])));
  return new Map(rows.map((cells) => [cells[0], numbersOf(cells)]));
}

/** On each marked item that the peer scores, which is each that has a log, of the students who were not trained on. */
async function compareAccuracy(): Promise<void> {
  const [trained, marks, own, other] = await Promise.all(
    [join(train, "outcomes.csv"), join(test, "outcomes.csv"), ours, theirs].map(numbersIn),
  );
  const items = [...new Set(trained.values().flatMap((row) => row.keys()))].filter((name) => /^Q\d/.test(name));
  const cases = items.flatMap((item) => {
    const half = (max(trained.values(), (row) => row.get(item)) ?? 0) / 2;
    return [...marks].flatMap(([student, row]) => {
      const mark = row.get(item);
      const [chance, peer] = [own, other].map((table) => table.get(student)?.get(`${item}_p_correct`));
      if (trained.has(student) || mark === undefined || peer === undefined) return [];
      return { student, passed: Number(mark > half), chance: chance ?? Number.NaN, peer };
    });
  });
  const heldOut = {
    students: cases.map(({ student }) => student),
    truth: cases.map(({ passed }) => passed),
    ours: cases.map(({ chance }) => chance),
    peers: { LightGBM: cases.map(({ peer }) => peer) },
  };
  printComparison(`Over half marks, ${formatNumber(SCORED - TRAINED)} other students`, LOG_LOSS, heldOut, "≤ 0.225");
}

async function headline(): Promise<Measured> {
  const files = ["--logs", join(train, "logs.csv"), "--outcomes", join(train, "outcomes.csv")];
  const training = await workings("train", ...files, "--out", model);
  const scoring = await score(logs);
  const script = join(import.meta.dirname, "peers/items.py");
  const peer = await measure(process.env.PYTHON ?? "python3", [script, train, test, theirs]);
  const [peerTraining, peerScoring] = peer.stdout
    .trim()
    .split("\n")
    .map((line) => line.split(" ").map(Number))
    .map(([cpu, seconds]) => ({ cpu, seconds }));
  const report = (what: string, own: Measured, other: typeof peerTraining, target: string): void => {
    printRow(what, timeText(own), `${timeText(other)}, pandas and LightGBM, correctness alone`);
    printRow("CPU time over the peer's", (own.cpu / other.cpu).toFixed(2), "", target);
  };
  report(`Training on ${formatNumber(TRAINED)} simulated students, 30 items`, training, peerTraining, "≤ 25");
  printRow("Peak memory in training", memoryText(training), "", "< 0.8 GB");
  report(
    `Scoring ${formatNumber(SCORED)} simulated attempts, 30 items`,
    scoring,
    peerScoring,
    "≤ 1, and 0.5 as a goal",
  );
  printRow("Peak memory in scoring", memoryText(scoring), memoryText(peer));
  await compareAccuracy();
  return scoring;
}

async function logLines(): Promise<{ header: string; lines: string[] }> {
  const [header, ...lines] = (await readFile(logs, "utf8")).trimEnd().split("\n");
  return { header, lines };
}

async function variants(): Promise<void> {
  const report = (what: string, run: Measured): void => printRow(what, `${timeText(run)}, ${memoryText(run)}`);
  report("The same with a marks sheet", await score(logs, "--marks", join(test, "marks.csv")));
  report("The same as JSON Lines", await score(logs, "--format", "jsonl"));
  report("The same with a worker for each core", await score(logs, "--threads", String(availableParallelism())));
  const { header, lines } = await logLines();
  await writeFile(otherLogs, `${header}\n${shuffler(seededRandom(1))(lines).join("\n")}\n`);
  lines.length = 0;
  report("The same with its rows shuffled", await score(otherLogs));
  const { seconds, cpuSeconds: cpu } = await timed(async () => {
    const scorer = await createScorer(await openBundle(model), await loadOnnxRuntime());
    await scorer.score((await readAttempts({ logs })).attempts);
    await scorer.release();
  });
  printRow("The same through the library, all held in memory", timeText({ seconds, cpu }));
}

/** The scored attempts are copied under new ids. */
async function million(usual: Measured): Promise<void> {
  const { header, lines } = await logLines();
  function* copies(): Generator<string> {
    yield header;
    for (let copy = 0; copy < MOST / SCORED; copy++) yield `\n${copy}-${lines.join(`\n${copy}-`)}`;
  }
  await writeFile(otherLogs, copies(), { flush: true });
  const large = await score(otherLogs);
  const events = formatNumber((lines.length * MOST) / SCORED);
  printRow(`Scoring ${formatNumber(MOST)} such attempts (${events} events)`, timeText(large));
  printRow("Peak memory", memoryText(large), "", "< 1.5 GB");
  const perAttempt = large.cpu / MOST / (usual.cpu / SCORED);
  printRow(`CPU time an attempt, over that at ${formatNumber(SCORED)}`, perAttempt.toFixed(2), "", "about 1 or less");
}

async function simulateOnce(out: string, students: number): Promise<void> {
  if (!existsSync(out)) await workings("simulate", "--items", "30", "--students", String(students), "--out", out);
}

try {
  // With one seed, the first students of the larger cohort are the smaller.
  await simulateOnce(train, TRAINED);
  await simulateOnce(test, SCORED);
  const scoring = await headline();
  if (parts.includes("variants")) await variants();
  if (parts.includes("million")) await million(scoring);
} finally {
  await rm(folder, { recursive: true, force: true });
}
