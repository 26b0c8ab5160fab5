import { range, sum } from "d3-array";
import { expect, test } from "vitest";
import { tabulateCurves } from "../../../core/marks/curves.ts";
import { itemAt } from "../../../core/marks/irt.ts";
import { addEvidence, markWeights, posteriorFromMarks, posteriorOf } from "../../../core/marks/posterior.ts";
import { expectedCounts } from "../../../training/marks/irt-e-step.ts";
import { fitIrt } from "../../../training/marks/irt-fit.ts";
import { encodeResponses, sparseScores } from "../../../training/marks/responses.ts";
import { simulatedMarks } from "../../training/marks/cohorts.ts";

const { matrix } = simulatedMarks({ students: 200, maxima: [1, 2, 1, 3, 1, 1], missing: 0.2 });
const responses = encodeResponses(matrix);
const model = fitIrt(sparseScores(responses));
const curves = tabulateCurves(model);

function chances({ slope, scoreValues, intercepts }, theta) {
  const weights = scoreValues.map((value, k) => Math.exp(slope * value * theta + intercepts[k]));
  return weights.map((weight) => weight / sum(weights));
}

function integratedMean(likelihood) {
  const thetas = range(-6, 6, 0.02);
  const weights = thetas.map((theta) => Math.exp((-theta * theta) / 2) * likelihood(theta));
  return sum(thetas, (theta, node) => theta * weights[node]) / sum(weights);
}

test("a mark between two score values is shared between them by distance", () => {
  const expected = integratedMean((theta) => {
    const [, one, two] = chances(model.items[3], theta);
    return chances(model.items[0], theta)[1] * (0.75 * one + 0.25 * two);
  });
  const none = Number.NaN;
  expect(posteriorFromMarks(curves, [1, none, none, 1.25, none, none]).mean).toBeCloseTo(expected, 4);
});

test.each([
  [2, [0, 0, 1]],
  [0.5, [0.5, 0.5, 0]],
  [Number.NaN, [1, 1, 1]],
])("a mark of %d is summed over the score values that it allows", (mark, weights) => {
  const logPosterior = curves.logPrior.slice();
  addEvidence(logPosterior, curves.items[1], markWeights([0, 1, 2], mark));
  const expected = integratedMean((theta) => sum(chances(model.items[1], theta), (chance, k) => weights[k] * chance));
  expect(posteriorOf(logPosterior, curves.thetas).mean).toBeCloseTo(expected, 4);
});

test("EM's E-step gives the same posteriors", () => {
  const posteriors = range(200).map((row) => posteriorFromMarks(curves, matrix.marks.subarray(6 * row)));
  const { counts, means, variances, logLikelihood } = expectedCounts(sparseScores(responses), curves);
  expect(means).toBeCloseTo(
    sum(posteriors, ({ mean }) => mean),
    4,
  );
  expect(variances).toBeCloseTo(
    sum(posteriors, ({ variance }) => variance),
    4,
  );
  expect(logLikelihood).toBeCloseTo(
    sum(posteriors, (posterior) => posterior.logLikelihood),
    4,
  );
  for (const [node, count] of counts[3][2].entries()) {
    expect(count).toBeCloseTo(
      sum(posteriors, ({ weights }, row) => (matrix.marks[6 * row + 3] === 2 ? weights[node] : 0)),
      5,
    );
  }
});

test("with guessing, information is the expected mark's squared derivative over its variance", () => {
  const item = { scoreValues: [0, 2], slope: 0.8, intercepts: [0, -0.5], guessing: 0.2 };
  const { probabilities, variance, information } = itemAt(item, -1);
  expect(probabilities[1]).toBeCloseTo(0.2 + 0.8 / (1 + Math.exp(2.1)), 12);
  const derivative = (itemAt(item, -0.9999).mean - itemAt(item, -1.0001).mean) / 0.0002;
  expect(information).toBeCloseTo(derivative ** 2 / variance, 6);
});
