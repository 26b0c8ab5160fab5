/** The held-out figures of a bank, which is served by IRT alone. */
import { range, shuffler, sum } from "d3-array";
import { tabulateCurves } from "../../core/marks/curves.ts";
import { predictByIrt } from "../../core/marks/irt-prediction.ts";
import { passProbability } from "../../core/marks/likelihoods.ts";
import { isPass } from "../../core/marks/matrix.ts";
import { type MarksCard, maxMark } from "../../core/marks/model.ts";
import { markWeights } from "../../core/marks/posterior.ts";
import type { Random } from "../../core/random.ts";
import { calibrationBins } from "../evaluation/figures.ts";
import { ENOUGH_HELD_OUT_MARKS, FOLDS, figuresOf } from "./blend.ts";
import { type CalibrationOptions, fitIrt } from "./irt-fit.ts";
import { longestForm, type SparseScores, scoreCounts, selectScores } from "./sparse-scores.ts";

export function heldOutOfBank(
  all: SparseScores,
  refitting: CalibrationOptions,
  random: Random,
): Pick<MarksCard, "heldOutStudents" | "figures" | "calibration"> {
  const rows = shuffler(random)(range(all.students));
  const heldOutStudents = Math.ceil(all.students * Math.min(1 / FOLDS, ENOUGH_HELD_OUT_MARKS / all.columns.length));
  const train = selectScores(all, rows.slice(heldOutStudents));
  const { items, ability } = fitIrt(train, refitting);
  const curves = tabulateCurves({ items, ability, longestForm: longestForm(all) });
  const rates = scoreCounts(train).map((counts, j) => (passProbability(items[j], counts) + 0.5) / (sum(counts) + 1));
  const heldOut = rows.slice(0, heldOutStudents).flatMap((row) => {
    const evidence = range(all.starts[row], all.starts[row + 1]).map((i) => {
      const item = all.columns[i];
      const mark = items[item].scoreValues[all.scores[i]];
      return { item, mark, likelihoods: markWeights(items[item].scoreValues, mark) };
    });
    const { scoreProbabilities } = predictByIrt(curves, evidence);
    return evidence.map(({ item, mark }) => ({
      irt: passProbability(items[item], scoreProbabilities(item)),
      flat: rates[item],
      passed: Number(isPass(mark, maxMark(items[item]))),
    }));
  });
  const [irt, flat, passed] = (["irt", "flat", "passed"] as const).map((part) => heldOut.map((own) => own[part]));
  return {
    heldOutStudents,
    figures: [figuresOf("Partial-credit IRT (served)", irt, passed), figuresOf("Flat", flat, passed)],
    calibration: calibrationBins(irt, passed),
  };
}
