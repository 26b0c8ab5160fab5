/**
 * Default training on real logs, on the data's own folds, beside scikit-learn, LightGBM and a PyTorch LSTM.
 * usage: logs.ts DATA_FOLDER [SET...]   The sets are climate, piaac and pacing; by default, all that are there.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { mean } from "d3-array";
import type { Estimate, LabelledAttempt } from "../core/index.ts";
import { readAttempts } from "../formats/logs/read.ts";
import { auc, calibrationBins, calibrationError, logLoss, meanOf } from "../training/evaluation/figures.ts";
import { heldOutEstimates } from "./held-out.ts";
import { AUC, CORRELATION, type Figure, LOG_LOSS, printComparison } from "./margin.ts";
import { peerPredictions } from "./run-peer.ts";
import { printRow } from "./table.ts";

interface DataSet {
  truthOf(attempt: LabelledAttempt): number | undefined;
  predictionOf(estimate: Estimate): number | undefined;
  targets: [Figure, string][];
  calibrationTarget?: string;
  minutes?: number[];
}

const DATA_SETS: Record<string, DataSet> = {
  climate: {
    truthOf: ({ marks = {} }) => Object.values(marks)[0],
    predictionOf: ({ items = {} }) => Object.values(items)[0]?.pCorrect,
    targets: [
      [AUC, "≥ 0.888"],
      [LOG_LOSS, "≤ 0.410"],
    ],
    calibrationTarget: "≤ 0.02",
  },
  piaac: {
    truthOf: ({ ability }) => ability,
    predictionOf: ({ ability }) => ability?.estimate,
    targets: [[CORRELATION, "≥ 0.69"]],
  },
  pacing: {
    truthOf: ({ efficient }) => Number(efficient),
    predictionOf: ({ pacing }) => pacing?.pEfficient,
    targets: [
      [AUC, "≥ 0.755"],
      [LOG_LOSS, "≤ 0.548"],
    ],
    minutes: [10, 20, 30],
  },
};

async function measure(name: string, folder: string, set: DataSet): Promise<void> {
  const file = (stem: string): string | undefined => [join(folder, `${stem}.csv`)].find(existsSync);
  const read = await readAttempts({
    logs: join(folder, "events.csv"),
    outcomes: file("outcomes"),
    covariates: file("covariates"),
    folds: file("folds"),
  });
  const { minutes = [] } = set;
  const { attempts, estimates, afterMinutes } = await heldOutEstimates(read.attempts, { minutes });
  const predictionsOf = (own: Estimate[]): number[] => own.map((estimate) => set.predictionOf(estimate) ?? Number.NaN);
  const truth = attempts.map((attempt) => set.truthOf(attempt) ?? Number.NaN);
  const ours = predictionsOf(estimates);
  const cases = { students: attempts.map(({ student }) => student), truth, ours };
  const peers = peerPredictions(attempts, "logs.py", folder);
  for (const [figure, target] of set.targets) printComparison(name, figure, { ...cases, peers }, target);

  // Workings is a blend, and anyone who has the peers can average them.
  const each = Object.values(peers);
  const averaged = { "the peers averaged": truth.map((_, row) => mean(each, (peer) => peer[row]) ?? Number.NaN) };
  for (const [figure] of each.length > 0 ? set.targets : [])
    printComparison(`${name}, beside a blend`, figure, { ...cases, peers: averaged });

  if (attempts[0].ability === undefined) {
    const error = calibrationError(calibrationBins(ours, truth));
    printRow(`${name}: calibration error`, error.toFixed(3), "", set.calibrationTarget);
  } else {
    const coverage = meanOf(truth.length, (row) => {
      const [low, high] = estimates[row].ability?.interval ?? [Number.NaN, Number.NaN];
      return Number(low <= truth[row] && truth[row] <= high);
    });
    printRow(`${name}: 90% intervals cover`, `${(100 * coverage).toFixed(1)}%`, "", "87–93%");
  }
  for (const [k, early] of afterMinutes.map(predictionsOf).entries()) {
    const figures = `AUC ${auc(early, truth).toFixed(4)}, log loss ${logLoss(early, truth).toFixed(4)}`;
    printRow(`${name}, first ${minutes[k]} minutes`, figures);
  }
}

const [data, ...chosen] = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true }).positionals;
if (!data || chosen.some((name) => !Object.hasOwn(DATA_SETS, name))) {
  console.error(`usage: logs.ts DATA_FOLDER [SET...]\nsets: ${Object.keys(DATA_SETS).join(" ")}`);
  process.exit(1);
}
for (const name of chosen.length > 0 ? chosen : Object.keys(DATA_SETS).filter((set) => existsSync(join(data, set))))
  await measure(name, join(data, name), DATA_SETS[name]);
