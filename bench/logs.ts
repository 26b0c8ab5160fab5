/**
 * Default training on real logs, on the data's own folds, beside scikit-learn and LightGBM.
 * usage: logs.ts DATA_FOLDER   The folder holds climate/, piaac/ and pacing/; each that is there is run.
 */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readAttempts } from "../formats/logs/read.ts";
import { evaluateLogs, type LogEvaluation } from "../training/evaluation/evaluate-logs.ts";
import { printRow } from "./table.ts";

const TARGETS = {
  climate: "AUC ≥ 0.888, log loss ≤ 0.410, calibration error ≤ 0.02",
  piaac: "r ≥ 0.69, coverage 87–93%",
  pacing: "AUC ≥ 0.755, log loss ≤ 0.548",
};

function describe({ allItems, ability, pacing }: Pick<LogEvaluation, "allItems" | "ability" | "pacing">): string {
  const classes = (allItems ?? pacing)?.model;
  if (classes)
    return `AUC ${classes.auc.toFixed(4)}, log loss ${classes.logLoss.toFixed(4)}, calibration error ${classes.calibrationError.toFixed(3)}`;
  return `r ${ability?.model.r.toFixed(3)}, RMSE ${ability?.model.rmseInSds.toFixed(3)} SDs, coverage ${(100 * (ability?.model.coverage ?? 0)).toFixed(1)}%`;
}

function peers(folder: string): string {
  if (!process.env.PYTHON) return "";
  const output = execFileSync(process.env.PYTHON, [join(import.meta.dirname, "peers/logs.py"), folder], {
    encoding: "utf8",
    env: { ...process.env, OMP_NUM_THREADS: "1" },
  });
  return output
    .trim()
    .replace(/ on .*? {2,}/g, ": ")
    .replace(/ {2,}/g, ", ")
    .replaceAll("\n", "; ");
}

for (const [name, target] of Object.entries(TARGETS)) {
  const folder = join(process.argv[2], name);
  const file = (stem: string): string | undefined => [join(folder, `${stem}.csv`)].find(existsSync);
  const events = file("events");
  if (!events) continue;
  const { attempts } = await readAttempts({
    logs: [events],
    outcomes: file("outcomes"),
    covariates: file("covariates"),
    folds: file("folds"),
  });
  const result = await evaluateLogs(attempts, { minutes: name === "pacing" ? [10, 20, 30] : [] });
  printRow(`${name}, five folds`, describe(result), peers(folder), target);
  for (const early of result.afterMinutes) printRow(`${name}, first ${early.minutes} minutes`, describe(early));
}
