import { mean } from "d3-array";
import { expect } from "vitest";
import { createScorer } from "../../../core/index.ts";
import { loadOnnxRuntime } from "../../../runtime/index.ts";
import { bundleOf, fitModels } from "../../../training/fit-models.ts";
import { train, withFitContext } from "../../../training/train.ts";
import { attemptOf } from "./cohorts.ts";

export const ONE_THREAD = { threads: 1 };

/** What `train` serves, without the card and the strategies, which take a fifth of its time. */
const fitOnly = (attempts, options) =>
  withFitContext(attempts, options, async (context) => bundleOf(await fitModels(attempts, context)));

/** Trains when a test first asks, so that tests share a model and one test can be run alone. */
export function sharedModel(attempts, { withCard, ...options } = {}) {
  let opening;
  const open = async () => {
    const bundle = await (withCard ? train : fitOnly)(attempts(), { ...ONE_THREAD, ...options });
    const scorer = await createScorer(bundle, await loadOnnxRuntime());
    const estimates = (students) => scorer.score(students.map(attemptOf));
    const abilities = async (students) => (await estimates(students)).map(({ ability }) => ability);
    return { card: bundle.manifest.card, scorer, estimates, abilities };
  };
  return () => {
    opening ??= open();
    return opening;
  };
}

export function accuracy(abilities, students, truth = "ability") {
  const meanOf = (term) => mean(abilities, (ability, row) => term(ability, students[row][truth]));
  return {
    bias: meanOf(({ estimate }, value) => estimate - value),
    rmse: Math.sqrt(meanOf(({ estimate }, value) => (estimate - value) ** 2)),
    coverage: meanOf(({ interval }, value) => (interval ? Number(interval[0] <= value && value <= interval[1]) : null)),
  };
}

export const fromMarks = (abilities) => abilities.map((ability) => ability.fromMarks);

export const shifts = (before, after) => after.map(({ estimate }, row) => estimate - before[row].estimate);

export const withoutLog = (attempt) => ({ ...attempt, events: [] });

/** A damaged log is named. Marks still count, and without them the estimate is thin and no worse than the prior. */
export async function expectFaultToBeContained(
  { scorer },
  students,
  { code, damage },
  { truth = "ability", sd = 1 } = {},
) {
  const damaged = students.map(attemptOf).map((attempt) => ({ ...attempt, events: damage(attempt.events) }));
  const abilitiesOf = async (attempts) => {
    const estimates = await scorer.score(attempts);
    for (const { messages } of estimates) expect(messages).toContainEqual(expect.objectContaining({ code }));
    return estimates.map(({ ability }) => ability);
  };
  const marked = await abilitiesOf(damaged);
  expect(accuracy(marked, students, truth).rmse).toBeLessThan(1.05 * accuracy(fromMarks(marked), students, truth).rmse);
  const unmarked = await abilitiesOf(damaged.map((attempt) => ({ ...attempt, marks: {} })));
  expect(Math.abs(mean(shifts(fromMarks(unmarked), unmarked)))).toBeLessThan(0.2 * sd);
  for (const { thin } of unmarked) expect(thin).toBeDefined();
}
