/** One student's attempts over time, and their growth from each to the next on the same scale. */
import pLimit from "p-limit";
import type { AbilityEstimate } from "../../core/estimate.ts";
import { scoreEach } from "../../core/score-each.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { PastAttempt, StudentHistory } from "../../protocol/results.ts";
import { HttpError } from "../http/http-error.ts";
import { progressOf } from "./attempt-summary.ts";
import { readAttemptInBank, scorerInBank } from "./banks.ts";
import { attemptIdsOf } from "./students.ts";
import type { Tenant } from "./tenant.ts";

interface Scored {
  past: PastAttempt;
  /** The error of its model's origin on the scale. */
  linkError: number;
}

/** A log may be megabytes. */
const READS_AT_ONCE = 10;

export async function readHistory(tenant: Tenant, student: string): Promise<StudentHistory> {
  const ids = (await attemptIdsOf(tenant, student)).slice(-LIMITS.historyAttempts);
  const found = await pLimit(READS_AT_ONCE).map(ids, (id) => scored(tenant, id).catch(unlessGone));
  const latestOnScale = new Map<string, Scored>();
  const attempts = found.flatMap((now) => {
    const ability = now?.past.ability;
    if (!now || !ability || !comparable(ability)) return now?.past ?? [];
    const before = latestOnScale.get(ability.scaleId);
    latestOnScale.set(ability.scaleId, now);
    return { ...now.past, growth: before && growthBetween(before, now) };
  });
  return { student, attempts };
}

async function scored(tenant: Tenant, id: string): Promise<Scored> {
  const { record, attempt, bank, model } = await readAttemptInBank(tenant, id);
  const { test, cohort, startedAt, finishedAt } = record;
  const past = {
    id,
    test,
    attempt: record.attempt,
    cohort,
    startedAt,
    finishedAt,
    progress: progressOf(attempt),
    model,
  };
  if (!model) return { past, linkError: 0 };
  const scorer = await scorerInBank(tenant, bank, model, startedAt);
  const [outcome] = await scoreEach(scorer, [attempt]);
  const ability = "estimate" in outcome ? outcome.estimate.ability : undefined;
  const linkError = ability?.scale === "theta" ? scorer.bundle.manifest.marks?.linkError : undefined;
  return { past: { ...past, ability }, linkError: linkError ?? 0 };
}

function unlessGone(error: unknown): undefined {
  if (!(error instanceof HttpError && ["not-found", "erased"].includes(error.code))) throw error;
}

/** Theta is pulled toward its model's prior, so the difference of two would understate growth. */
function comparable(ability?: AbilityEstimate): { estimate: number; se: number } | undefined {
  if (!ability || ability.thin) return undefined;
  return ability.scale === "theta" ? ability.withoutPrior : ability;
}

/** The two errors are independent. Link errors add up along a chain of models, so only the links between the two count. */
function growthBetween(before: Scored, now: Scored): PastAttempt["growth"] {
  const from = comparable(before.past.ability);
  const to = comparable(now.past.ability);
  if (!from || !to) return undefined;
  const linkVariance = Math.abs(now.linkError ** 2 - before.linkError ** 2);
  const se = Math.sqrt(from.se ** 2 + to.se ** 2 + linkVariance);
  return { since: before.past.id, estimate: to.estimate - from.estimate, se };
}
