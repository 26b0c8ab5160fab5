/** Which of the user's covariates a model leans on, so that a code for sex or a sampling weight cannot pass unseen. */
import { deviation, mean, shuffler, sum } from "d3-array";
import type { Attempt } from "../../core/attempt.ts";
import type { Estimate } from "../../core/estimate.ts";
import type { CovariateUse } from "../../core/model-card.ts";
import { ownValue } from "../../core/own-value.ts";
import { seededRandom } from "../../core/random.ts";
import type { Scorer } from "../../core/scorer.ts";

/** Events scored over all covariates, unless that would leave too few attempts to compare. */
const EVENT_BUDGET = 400_000;
const MIN_ATTEMPTS = 20;

/**
 * Permutation importance (Breiman 2001). A covariate's values are shuffled among students, and its share is how far an
 * estimate then moves against how far estimates differ between students: RMS change / (√2 · SD). It is given for
 * whichever estimate leans on it most. Marks are withheld, as they are while a test is being sat.
 */
export async function covariateUse(
  scorer: Pick<Scorer, "score">,
  names: readonly string[],
  sample: readonly Attempt[],
  seed: number,
): Promise<CovariateUse[]> {
  if (names.length === 0) return [];
  const affordable = EVENT_BUDGET / names.length / (1 + (mean(sample, ({ events }) => events.length) ?? 0));
  const attempts = sample
    .slice(0, Math.max(MIN_ATTEMPTS, affordable))
    .map((attempt) => ({ ...attempt, marks: undefined }));
  const before = (await scorer.score(attempts)).map(headlines);
  const uses: CovariateUse[] = [];
  for (const name of names) {
    const values = shuffler(seededRandom(seed, 6))(
      attempts.map(({ covariates }) => ownValue(covariates, name) ?? Number.NaN),
    );
    const shuffled = attempts.map((attempt, row) => ({
      ...attempt,
      covariates: { ...attempt.covariates, [name]: values[row] },
    }));
    const after = (await scorer.score(shuffled)).map(headlines);
    const shares = (before[0] ?? []).map((_, part) => {
      const change = Math.sqrt(mean(after, (own, row) => (own[part] - before[row][part]) ** 2) ?? 0);
      return change / (Math.SQRT2 * (deviation(before, (own) => own[part]) ?? 0)) || 0;
    });
    uses.push({ name, share: Math.min(1, Math.max(0, ...shares)) });
  }
  return uses.sort((a, b) => b.share - a.share);
}

/** NaN for a part that the estimate lacks. */
function headlines({ ability, pacing, items = {} }: Estimate): number[] {
  const chances = Object.values(items).map(({ pCorrect }) => pCorrect);
  return [ability?.estimate ?? Number.NaN, pacing?.pEfficient ?? Number.NaN, sum(chances) / chances.length];
}
