/**
 * What the process score learns: ability on the student's other items, beyond what this item's own mark and wrong
 * option say of it. It is Zhang, Wang, Qi, Liu and Ying's (2023) scoring from process data. An item's mark is never in its own target, so the
 * score cannot be the mark over again; and the target averages 0 on each item, so it cannot learn which items were served.
 */
import { deviation, mean, rollup, sum } from "d3-array";
import type { ThetaModel } from "../../core/ability/likelihood.ts";
import { isEffortful } from "../../core/logs/attempt-features.ts";
import type { ItemFeatures } from "../../core/logs/expert-features.ts";
import { addMark, addTo, markLogLikelihood, posteriorOf } from "../../core/marks/posterior.ts";
import { ownValue } from "../../core/own-value.ts";
import type { ProcessTarget, TrainingData } from "../logs/build-training-sets.ts";
import { MIN_STUDENTS } from "../logs/targets.ts";

/** With fewer students, nothing that it learnt could be told from chance. */
const MIN_STUDENTS_IN_ALL = 100;
/** A rare option's mean is shrunk toward 0, which counts as so many students. */
const OPTION_PRIOR_STUDENTS = 10;

/** By item, for those whose logs differ in more than the option chosen. */
export function processTargets(
  { index, attempts, attemptFeatures }: TrainingData,
  { curves, itemIndexes }: ThetaModel,
): ProcessTarget[][] {
  if (attempts.length < MIN_STUDENTS_IN_ALL) return [];
  const rows = attempts.flatMap(({ marks }, attempt) => {
    const marked = attemptFeatures[attempt].logs.flatMap((log) => {
      const { id } = index.layout.items[log.item];
      const item = itemIndexes.get(id);
      const mark = ownValue(marks, id);
      return item === undefined || mark === undefined || !isEffortful(log)
        ? []
        : { log, mark, curves: curves.items[item] };
    });
    if (marked.length < 2) return [];
    const ofAll = curves.logPrior.slice();
    for (const own of marked) addMark(ofAll, own.curves, own.mark);
    return marked.map(({ log, mark, curves: own }) => {
      const ofOthers = ofAll.slice();
      addTo(ofOthers, markLogLikelihood(own, mark), -1);
      return { attempt, log, mark, value: posteriorOf(ofOthers, curves.thetas).mean };
    });
  });
  const workIn = (log: ItemFeatures): string =>
    log.tokens.map((token) => (index.tokens[token].answers ? index.tokens[token].family : token)).join();
  const wrongAnswerIn = ({ log, mark }: (typeof rows)[number]): number | undefined =>
    mark === 0 ? log.tokens.findLast((token) => index.tokens[token].answers) : undefined;
  const byItem = [...Map.groupBy(rows, ({ log }) => log.item)]
    .sort(([a], [b]) => a - b)
    .map(([, own]) => own)
    .filter((own) => own.length >= MIN_STUDENTS && own.some(({ log }) => workIn(log) !== workIn(own[0].log)));
  const residuals = byItem.map((own) => {
    const meanMark = mean(own, ({ mark }) => mark) ?? 0;
    const meanValue = mean(own, ({ value }) => value) ?? 0;
    const slope =
      sum(own, ({ mark, value }) => (mark - meanMark) * value) / (sum(own, ({ mark }) => (mark - meanMark) ** 2) || 1);
    const beyondMark = own.map((row) => ({ ...row, value: row.value - meanValue - slope * (row.mark - meanMark) }));
    const optionMeans = rollup(
      beyondMark,
      (alike) => sum(alike, ({ value }) => value) / (alike.length + OPTION_PRIOR_STUDENTS),
      wrongAnswerIn,
    );
    return beyondMark.map((row) => ({
      attempt: row.attempt,
      log: row.log,
      value: row.value - (optionMeans.get(wrongAnswerIn(row)) ?? 0),
    }));
  });
  const sd = deviation(residuals.flat(), ({ value }) => value) ?? 0;
  return sd > 0 ? residuals.map((own) => own.map((target) => ({ ...target, value: target.value / sd }))) : [];
}
