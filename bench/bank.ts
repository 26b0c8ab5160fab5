/**
 * A simulated bank through `workings train`: its cost, its bundle, the time and size of an estimate, and whether the model
 * is any good. Each bank has families of five, four students for each item, and random forms of 30.
 *
 * usage: bank.ts [ITEMS...]   By default 50, 500 and 5,000. It needs GNU time.
 */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { deviation, mean, median, sum } from "d3-array";
import type { AbilityEstimate } from "../core/estimate.ts";
import { createScorer, type Scorer } from "../core/scorer.ts";
import { loadOnnxRuntime, openBundle } from "../runtime/index.ts";
import { rmse } from "../training/evaluation/figures.ts";
import { type Simulation, simulate } from "../training/simulate/simulate.ts";
import { abilitiesOf } from "./ability/abilities.ts";
import { printRow, timed } from "./table.ts";

const DESIGN = { form: 30, familySize: 5, seed: 3 };
const STUDENTS_AN_ITEM = 4;
const NEW_STUDENTS = 1000;
const TIMED_ESTIMATES = 300;

/** Runs the CLI from the sources, and gives what it cost. */
function workings(
  folder: string,
  ...args: (string | number)[]
): { seconds: number; cpuSeconds: number; megabytes: number } {
  const cost = join(folder, "cost.txt");
  const command = [
    process.execPath,
    ...process.execArgv,
    join(import.meta.dirname, "../cli/main.ts"),
    ...args.map(String),
  ];
  execFileSync("time", ["-f", "%e %U %S %M", "-o", cost, ...command], {
    cwd: folder,
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
  const [seconds, user, system, kilobytes] = readFileSync(cost, "utf8").split(" ").map(Number);
  return { seconds, cpuSeconds: user + system, megabytes: kilobytes / 1024 };
}

async function measureBank(items: number, folder: string): Promise<void> {
  const students = STUDENTS_AN_ITEM * items;
  const { form, familySize, seed } = DESIGN;
  workings(
    folder,
    "simulate",
    "--out",
    ".",
    "--items",
    items,
    "--students",
    students,
    "--form",
    form,
    "--family-size",
    familySize,
    "--seed",
    seed,
  );
  const files = ["logs", "outcomes", "covariates", "bank"].flatMap((name) => [`--${name}`, `${name}.csv`]);
  const { seconds, cpuSeconds, megabytes } = workings(folder, "train", ...files, "--out", "model");
  const label = `${items.toLocaleString("en")} items, ${students.toLocaleString("en")} students`;
  printRow(
    `${label}: training`,
    `${seconds.toFixed(0)} s (${cpuSeconds.toFixed(0)} s of CPU), ${megabytes.toFixed(0)} MB`,
    "",
    "< 600 s, 4 GB",
  );

  const runtime = await loadOnnxRuntime();
  const opening = await timed(async () => createScorer(await openBundle(join(folder, "model")), runtime));
  const scorer = opening.result;
  const size = sum(scorer.bundle.files.values(), ({ length }) => length) / 2 ** 20;
  printRow(
    `${label}: the bundle`,
    `${size.toFixed(1)} MiB, opened in ${opening.cpuSeconds.toFixed(2)} s of CPU`,
    "",
    "< 128 MiB",
  );
  const cohort = simulate({ ...DESIGN, items, students: NEW_STUDENTS, firstStudent: students });
  // Theta has mean 0 and SD 1 among the students trained on, and a few classes are not the whole population.
  const trainedOn = parse<{ ability: string }>(readFileSync(join(folder, "truth.csv")), { columns: true });
  const abilities = trainedOn.map(({ ability }) => Number(ability));
  const [origin = 0, unit = 1] = [mean(abilities), deviation(abilities)];
  const truths = cohort.truth.map(({ ability }) => (ability - origin) / unit);
  await measureAccuracy(label, scorer, cohort, truths);
  await measureEstimates(label, scorer, cohort);
  await scorer.release();
}

async function measureAccuracy(
  label: string,
  scorer: Scorer,
  { attempts }: Simulation,
  truths: number[],
): Promise<void> {
  const errorOf = (estimates: readonly { estimate: number }[]): string =>
    rmse(
      estimates.map(({ estimate }) => estimate),
      truths,
    ).toFixed(3);
  const describe = (abilities: readonly AbilityEstimate[]): string => {
    const covered = mean(abilities, ({ interval: [low, high] }, row) =>
      Number(low <= truths[row] && truths[row] <= high),
    );
    return `RMSE ${errorOf(abilities)}, 90% intervals cover ${(100 * (covered ?? 0)).toFixed(1)}%`;
  };
  const marked = await abilitiesOf(scorer, attempts);
  const marksAlone = `marks alone ${errorOf(marked.map(({ fromMarks }) => fromMarks))}`;
  printRow(`${label}: ability from logs and marks`, describe(marked), marksAlone, "87–93%");
  const unmarked = attempts.map((attempt) => ({ ...attempt, marks: undefined }));
  printRow(`${label}: ability from logs alone`, describe(await abilitiesOf(scorer, unmarked)), "", "87–93%");
  const losses = (await scorer.score(unmarked)).flatMap(({ items = {} }, row) =>
    Object.entries(attempts[row].marks ?? {}).map(([id, mark]) => {
      const { scoreValues, scoreProbabilities } = items[id];
      return -Math.log(scoreProbabilities[scoreValues.indexOf(mark)] ?? 1e-3);
    }),
  );
  printRow(`${label}: log loss of each mark, from logs alone`, (mean(losses) ?? 0).toFixed(3));
}

/** One attempt in each call, as a server scores them, with nothing remembered. */
async function measureEstimates(label: string, scorer: Scorer, { attempts }: Simulation): Promise<void> {
  const some = attempts.slice(0, TIMED_ESTIMATES);
  const sizes: number[] = [];
  for (const attempt of some) sizes.push(JSON.stringify(await scorer.score([attempt])).length);
  const { cpuSeconds } = await timed(async () => {
    for (const attempt of some) await scorer.score([attempt]);
  });
  const kilobytes = (median(sizes) ?? 0) / 1000;
  printRow(
    `${label}: one estimate`,
    `${((1000 * cpuSeconds) / some.length).toFixed(2)} ms of CPU, ${kilobytes.toFixed(1)} KB`,
    "",
    "No growth",
  );
}

const asked = process.argv.slice(2).map(Number).filter(Number.isInteger);
for (const items of asked.length > 0 ? asked : [50, 500, 5000]) {
  const folder = mkdtempSync(join(tmpdir(), "workings-bank-"));
  await measureBank(items, folder).finally(() => rmSync(folder, { recursive: true }));
}
