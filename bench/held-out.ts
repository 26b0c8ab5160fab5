import { firstMinutes } from "../core/attempt.ts";
import { type Attempt, createScorer, type Estimate, type LabelledAttempt } from "../core/index.ts";
import { loadOnnxRuntime } from "../runtime/index.ts";
import { forEachHeldOut } from "../training/evaluation/evaluate-logs.ts";

/** All in one order, which is fold by fold. */
interface HeldOutEstimates {
  attempts: LabelledAttempt[];
  estimates: Estimate[];
  /** For each of `minutes`, the estimates from that much of each log. */
  afterMinutes: Estimate[][];
}

/** What the served scorer gives each attempt, after default training on the other folds. It sees no outcome but those asked for. */
export async function heldOutEstimates(
  attempts: readonly LabelledAttempt[],
  { minutes = [], withMarks = false }: { minutes?: readonly number[]; withMarks?: boolean },
): Promise<HeldOutEstimates> {
  const pooled: HeldOutEstimates = { attempts: [], estimates: [], afterMinutes: minutes.map(() => []) };
  await forEachHeldOut(attempts, {}, async (part) => {
    const scorer = await createScorer(part.bundle, await loadOnnxRuntime());
    const seen = part.attempts.map(
      ({ student, events, covariates, marks }): Attempt => ({
        student,
        events,
        covariates,
        ...(withMarks && { marks }),
      }),
    );
    pooled.attempts.push(...part.attempts);
    pooled.estimates.push(...(await scorer.score(seen)));
    for (const [k, cut] of minutes.entries())
      pooled.afterMinutes[k].push(...(await scorer.score(seen.map((attempt) => firstMinutes(attempt, cut)))));
    await scorer.release();
  });
  return pooled;
}
