/**
 * Strategies: planted ones in simulated logs, logs with none, PISA's climate item on held-out students, and the cost.
 * usage: strategies.ts DATA_FOLDER [PART...] [--quick]   The parts are simulated, climate and cost. climate/ is run if it is there.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { mean, min, range, sum } from "d3-array";
import type { LabelledAttempt } from "../core/attempt.ts";
import { extractFeatures } from "../core/logs/attempt-features.ts";
import { createScorer } from "../core/scorer.ts";
import { createStrategyScorer } from "../core/strategies/estimate.ts";
import { decimal, percent } from "../core/text.ts";
import { readAttempts } from "../formats/logs/read.ts";
import { loadOnnxRuntime } from "../runtime/onnx.ts";
import {
  adjustedRandIndex,
  cohortOf,
  type Found,
  PLANTED,
  STRUCTURELESS,
  strategiesOf,
} from "../test/support/ways-of-working.ts";
import { auc, calibrationBins, calibrationError } from "../training/evaluation/figures.ts";
import { fitLayout } from "../training/logs/fit-layout.ts";
import { type SimulateOptions, simulate } from "../training/simulate/simulate.ts";
import { fitStrategies } from "../training/strategies/fit-strategies.ts";
import { train } from "../training/train.ts";
import { printRow, timed } from "./table.ts";

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
const [folder, ...parts] = positionals;
const wants = (part: string): boolean => parts.length === 0 || parts.includes(part);

const idsOf = (found: Found, attempts: readonly LabelledAttempt[]): (number | undefined)[] =>
  attempts.map((attempt) => found.classify(attempt)?.id);

const meanAndLeast = (figures: number[]): string =>
  `${decimal(mean(figures) ?? null)} (least ${decimal(min(figures) ?? null)})`;

/** Cuts each log after a share of its events that runs evenly over the students, and compares with the finished log. */
function unfinishedFigures(pairs: { found: Found; attempts: readonly LabelledAttempt[] }[]): string {
  const guesses = pairs.flatMap(({ found, attempts }) =>
    attempts.flatMap((attempt, place) => {
      const kept = 1 + Math.ceil((((place % 10) + 0.5) / 10) * (attempt.events.length - 2));
      const early = kept > 1 && found.classify({ student: attempt.student, events: attempt.events.slice(0, kept) });
      return early ? [{ said: early.probability, right: Number(early.id === found.classify(attempt)?.id) }] : [];
    }),
  );
  const said = guesses.map((guess) => guess.said);
  const right = guesses.map((guess) => guess.right);
  const error = decimal(calibrationError(calibrationBins(said, right)), 3);
  return `right ${percent(mean(right) ?? null)}, mean probability ${percent(mean(said) ?? null)}, calibration error ${error}`;
}

function simulated(students: number, seeds: number): void {
  const runs = Object.values(PLANTED).map((ways) => {
    const { attempts, truth } = cohortOf(ways, 500, 0);
    const fits = range(seeds).map((seed) => strategiesOf(cohortOf(ways, students, 1000 * students + seed).attempts));
    const ids = fits.map((found) => idsOf(found, attempts));
    const agreement = ids.slice(1).map((own, seed) => adjustedRandIndex(own, ids[seed]) || 0);
    return { found: fits[0], attempts, recovery: ids.map((own) => adjustedRandIndex(truth, own)), agreement };
  });
  const name = `${runs.length} kinds of planted strategies, ${students} students`;
  printRow(`${name}: adjusted Rand index`, meanAndLeast(runs.flatMap((run) => run.recovery)), "", "≥ 0.8");
  printRow(`${name}: two cohorts agree`, meanAndLeast(runs.flatMap((run) => run.agreement)), "", "≥ 0.8");
  printRow(`${name}: unfinished logs`, unfinishedFigures(runs));
  const withStrategies = Object.values(STRUCTURELESS).flatMap((ways) =>
    range(seeds).map(
      (seed) =>
        strategiesOf(cohortOf(ways, students, 1000 * students + seed).attempts).model.items[0].strategies.length > 0,
    ),
  );
  const count = `${sum(withStrategies, Number)} of ${withStrategies.length}`;
  printRow(`Structureless logs, ${students} students: items given strategies`, count, "", "0");
}

async function climate(): Promise<void> {
  const file = (stem: string): string => join(folder, "climate", `${stem}.csv`);
  if (!existsSync(file("events"))) return;
  const { attempts } = await readAttempts({ logs: [file("events")], outcomes: file("outcomes"), folds: file("folds") });
  const triedEachAlone = ({ events }: LabelledAttempt): boolean =>
    [/^-?[12]_0_0$/, /^0_-?[12]_0$/, /^0_0_-?[12]$/].every((alone) => events.some(({ action }) => alone.test(action)));
  const folds = [...Map.groupBy(attempts, ({ fold }) => fold)].map(([fold, heldOut]) => {
    const found = strategiesOf(attempts.filter((attempt) => attempt.fold !== fold));
    const ids = idsOf(found, heldOut);
    const rates = ids.map((id) => found.model.items[0].strategies.find((own) => own.id === id)?.passRate ?? 0.5);
    const pure = sum(Map.groupBy(heldOut, (_, place) => ids[place]).values(), (group) => {
      const tried = group.filter(triedEachAlone).length;
      return Math.max(tried, group.length - tried);
    });
    const passes = heldOut.map(({ marks = {} }) => Object.values(marks)[0]);
    return { found, attempts: heldOut, auc: auc(rates, passes), purity: pure / heldOut.length };
  });
  const byFold = (figures: number[]): string =>
    `${decimal(mean(figures) ?? null, 3)} (least ${decimal(min(figures) ?? null, 3)})`;
  printRow(
    "climate, five folds: AUC of the strategies' pass rates",
    byFold(folds.map((own) => own.auc)),
    "",
    "≥ 0.845",
  );
  printRow("climate: purity for trying each control alone", byFold(folds.map((own) => own.purity)), "", "≥ 0.94");
  const ids = folds.map(({ found }) => idsOf(found, attempts));
  printRow(
    "climate: two folds' strategies agree",
    meanAndLeast(ids.slice(1).map((own, fold) => adjustedRandIndex(own, ids[fold]))),
  );
  printRow("climate: unfinished logs", unfinishedFigures(folds));
}

/** One pass of the strategies' part is under 0.2 s, which is too short to time steadily. */
const SCORING_PASSES = 10;

/** The strategies' part is timed alone, since it is smaller than the difference between two runs of the whole. */
async function cost(name: string, options: SimulateOptions): Promise<void> {
  const { attempts, items } = simulate(options);
  const whole = await timed(() => train(attempts, { items, threads: 1 }));
  const index = fitLayout(attempts);
  const attemptFeatures = attempts.map((attempt) => extractFeatures(index, attempt));
  const part = await timed(() => fitStrategies({ index, attempts, attemptFeatures, items }));
  const added = (own: number, all: number): string =>
    `${decimal((100 * own) / (all - own), 1)}% (${decimal(own)} of ${decimal(all, 1)} CPU s)`;
  printRow(`${name}: added to training`, added(part.cpuSeconds, whole.cpuSeconds), "", "≤ 15%");

  const scorer = await createScorer(whole.result, await loadOnnxRuntime());
  const scored = attempts.slice(0, 2000);
  const scoring = await timed(async () => {
    for (let pass = 1; pass < SCORING_PASSES; pass++) await scorer.score(scored);
    return scorer.score(scored);
  });
  await scorer.release();
  const addStrategies = createStrategyScorer(part.result, index);
  const placing = await timed(() => {
    for (let pass = 0; pass < SCORING_PASSES; pass++)
      for (const [row, estimate] of scoring.result.entries())
        addStrategies?.(estimate, attempts[row], attemptFeatures[row].logs);
  });
  printRow(`${name}: added to scoring`, added(placing.cpuSeconds, scoring.cpuSeconds), "", "≤ 5%");
}

if (wants("simulated")) {
  simulated(120, 5);
  simulated(600, 3);
  if (!values.quick) simulated(10_000, 2);
}
if (wants("climate")) await climate();
if (wants("cost")) {
  await cost("30 simulated items, 2,000 students", { items: 30, students: 2000 });
  if (!values.quick)
    await cost("A simulated bank of 5,000 items, 120 logs each", { items: 5000, form: 30, students: 20_000 });
}
