/** Fits how times, options and process scores depend on theta, and how far each can be trusted. */
import { mean, range } from "d3-array";
import { logPosteriorOf, type ThetaModel, tabulateTheta } from "../../core/ability/likelihood.ts";
import { MARKS_ONLY, type ProcessModel } from "../../core/ability/model.ts";
import type { ItemObservation } from "../../core/ability/observations.ts";
import { withoutProcess } from "../../core/ability/theta.ts";
import { posteriorOf } from "../../core/marks/posterior.ts";
import { fitDistractors } from "./fit-distractors.ts";
import { fitIndicators, type ObservedStudent } from "./fit-indicators.ts";
import { fitEvidenceWeights, type ProcessStudent, type ValidationCase, validationCases } from "./fit-weights.ts";

/** With fewer, chance would decide which evidence is kept. */
const MIN_STUDENTS = 40;
const FOLDS = { alone: 3, withOthers: 2 };
/** Enough to settle a mean square. */
const SHIFT_SAMPLE = 1000;

/**
 * @param ofMarks Theta's model with marks alone.
 * @param families For each of its items, the name of the family that it is shrunk toward, or none.
 * @param others Students whom the members were fitted to. Their times and options are learnt from; they judge nothing.
 * @returns Undefined where there are too few students.
 */
export function fitProcessModel(
  ofMarks: ThetaModel,
  students: readonly ProcessStudent[],
  families: readonly (string | undefined)[],
  seed: number,
  others: readonly ItemObservation[][] = [],
): ProcessModel | undefined {
  if (students.length < MIN_STUDENTS) return undefined;
  const observe = (marked: readonly ItemObservation[]): ObservedStudent => {
    // A guess says little of theta, and fitting needs no guard against a student who guesses on purpose.
    const observations = marked.filter(({ mark, response }) => !Number.isNaN(mark) && response !== "guessed");
    return { observations, logPosterior: logPosteriorOf(ofMarks, observations, MARKS_ONLY.weights) };
  };
  const observed = students.map(({ marked }) => observe(marked));
  const always = others.map(observe);
  const fitTo = (some: readonly ObservedStudent[]): ThetaModel =>
    tabulateTheta(ofMarks.marks, ofMarks.curves, {
      ...MARKS_ONLY,
      ...fitIndicators(ofMarks, some.concat(always), families),
      distractors: fitDistractors(ofMarks, some.concat(always)),
    });

  const folds = others.length > 0 ? FOLDS.withOthers : FOLDS.alone;
  const cases = range(folds).flatMap((fold): ValidationCase[] => {
    const model = fitTo(observed.filter((_, row) => row % folds !== fold));
    return validationCases(
      model,
      students.filter((_, row) => row % folds === fold),
      students.length,
      seed + fold,
    );
  });
  const weights = fitEvidenceWeights(cases);
  const served = fitTo(observed);
  const squaredShift = mean(observed.slice(0, SHIFT_SAMPLE), ({ observations }) => {
    const [marksAlone, joint] = [withoutProcess(weights), weights].map((own) =>
      posteriorOf(logPosteriorOf(served, observations, own), served.zs),
    );
    return (joint.mean - marksAlone.mean) ** 2 / marksAlone.variance;
  });
  return {
    // Times are kept at any weight: they also take a student's pace out of predicted marks.
    time: served.process.time,
    processScore: weights.processScore > 0 ? served.process.processScore : undefined,
    distractors: weights.distractor > 0 ? served.process.distractors : undefined,
    weights,
    usualShift: Number(Math.sqrt(squaredShift ?? 0).toFixed(4)),
  };
}
