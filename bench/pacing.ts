/**
 * Flags, derived pacing and the chance of running out of time, on held-out students.
 * usage: pacing.ts DATA_FOLDER   The folder holds pacing/, credential/, chess/, bank/ and climate/; each that is there is run.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { quantile, sum } from "d3-array";
import type { Attempt } from "../core/attempt.ts";
import { paceParts } from "../core/pace/estimate.ts";
import type { PaceModel } from "../core/pace/model.ts";
import { decimal, percent } from "../core/text.ts";
import { readAttempts } from "../formats/logs/read.ts";
import { auc, calibrationBins, calibrationError, logLoss } from "../training/evaluation/figures.ts";
import { ranOutOfTime } from "../training/pace/calibrate-time.ts";
import { type FittedPace, fitPace } from "../training/pace/fit-pace.ts";
import { derivedPacingPredictions } from "../training/pace/predictions.ts";
import { simulateTest } from "../training/simulate/simulate.ts";
import { runStudy } from "../training/study/study.ts";
import { flagRows, secondsOf } from "./pacing/flags.ts";
import { printRow, timed } from "./table.ts";

const paceOf = (attempts: readonly Attempt[]): PaceModel =>
  (fitPace(attempts, { derivePacing: true, seed: 1 }) as FittedPace).model;

const half = (attempts: readonly Attempt[], which: number): Attempt[] => attempts.filter((_, row) => row % 2 === which);

function figures(chances: number[], truth: number[]): string {
  const error = calibrationError(calibrationBins(chances, truth));
  return `AUC ${auc(chances, truth).toFixed(3)}, log loss ${logLoss(chances, truth).toFixed(3)}, calibration error ${error.toFixed(3)}`;
}

function derivedPacingRow(name: string, attempts: readonly Attempt[]): void {
  const all = [0, 1].flatMap((fold) =>
    derivedPacingPredictions(paceOf(half(attempts, 1 - fold)), half(attempts, fold), fold),
  );
  if (all.length === 0) return;
  const truth = all.map(({ passed }) => Number(passed));
  const of = (variant: "model" | "flat"): number[] => all.map(({ chances }) => chances[variant][0]);
  printRow(
    `${name}: derived pacing`,
    figures(of("model"), truth),
    `flat log loss ${logLoss(of("flat"), truth).toFixed(3)}`,
  );
}

/** At a quarter, half and three quarters of the time allowed, for students who are still working. */
function outOfTimeRow(name: string, attempts: readonly Attempt[]): void {
  const training = half(attempts, 0);
  const describe = (model: PaceModel): string => {
    const chances: number[] = [];
    const truth: number[] = [];
    const flagged: number[] = [];
    for (const attempt of half(attempts, 1)) {
      const ranOut = ranOutOfTime(attempt, model);
      for (const share of ranOut === undefined ? [] : [0.25, 0.5, 0.75]) {
        const minutes = share * (attempt.timeLimit as number) * (attempt.timeAllowance ?? 1);
        const { outOfTime, flags } = paceParts(model, attempt, { minutes });
        if (!outOfTime?.itemsLeft) continue;
        chances.push(outOfTime.probability);
        truth.push(Number(ranOut));
        if (flags?.some(({ code }) => code === "short-of-time")) flagged.push(Number(ranOut));
      }
    }
    const hits = sum(flagged);
    const alarms = percent((flagged.length - hits) / (truth.length - sum(truth)));
    return `${figures(chances, truth)}; flagged ${percent(hits / sum(truth))} of looks at those who ran out, ${alarms} at the rest`;
  };
  const unlimited = paceOf(training.map((attempt) => ({ ...attempt, timeLimit: undefined })));
  printRow(`${name}: running out of time`, describe(paceOf(training)), `trained with no limit: ${describe(unlimited)}`);
}

async function studyRow(attempts: readonly Attempt[]): Promise<void> {
  const { pacing } = await runStudy(attempts, { level: "pacing" });
  const aucs = (model: "network" | "linear"): string =>
    pacing?.horizons.map((horizon) => decimal(horizon[model].auc?.mean ?? null, 3)).join(", ") ?? "";
  printRow(
    "pacing: the study's BiLSTM, AUC at 10, 20 and 30 minutes",
    aucs("network"),
    `speed baseline ${aucs("linear")}`,
  );
}

for (const name of ["pacing", "credential", "chess", "bank", "climate"]) {
  const [events, outcomes] = ["events", "outcomes"].map((stem) => join(process.argv[2], name, `${stem}.csv`));
  if (!existsSync(events)) continue;
  const attempts = (await readAttempts({ logs: [events], outcomes })).attempts.slice(0, 2000);
  if (name === "pacing") await studyRow(attempts);
  // These tests' limits are not in their logs, so one is imposed that a fifth would miss. Nobody hurried to meet it.
  const timeLimit = (quantile(attempts, 0.8, secondsOf) as number) / 60;
  const limited = attempts.map((attempt) => ({ ...attempt, timeLimit }));
  derivedPacingRow(name, attempts);
  if (name !== "climate") outOfTimeRow(`${name}, imposed limit`, limited);
  flagRows(name, half(attempts, 1), paceOf(half(attempts, 0)));
}

for (const [name, options] of [
  ["simulated, 20 items", { items: 20 }],
  ["simulated, 20 of a bank of 1,000", { items: 1000, form: 20 }],
] as const) {
  const test = simulateTest(options);
  const attempts = Array.from({ length: 2000 }, (_, index) => ({
    ...test.student(index).attempt,
    timeLimit: test.minutes,
  }));
  derivedPacingRow(name, attempts);
  outOfTimeRow(name, attempts);
  const { cpuSeconds } = await timed(() => paceOf(attempts));
  printRow(`${name}: fitting pace to 2,000 students`, `${cpuSeconds.toFixed(2)} CPU s`);
}
const earnest = simulateTest({ items: 20, guessers: 0, minutes: Number.POSITIVE_INFINITY });
const cohort = Array.from({ length: 1000 }, (_, index) => earnest.student(index).attempt);
flagRows("simulated, no guessers", half(cohort, 1), paceOf(half(cohort, 0)));
