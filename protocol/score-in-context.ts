/** Gives a scorer on the device what the server gives its own. */
import type { Attempt } from "../core/attempt.ts";
import type { BankItem } from "../core/bank/item.ts";
import type { Estimate } from "../core/estimate.ts";
import type { ScoreOptions, Scorer } from "../core/scorer.ts";
import type { ScoringContext } from "./attempts.ts";

/** Whatever the caller gives takes the place of the context's. */
export function scoreInContext(
  scorer: Scorer,
  { model: _, exposure, changed, retired, ...sitting }: ScoringContext,
): (attempt: Attempt, options?: ScoreOptions) => Promise<Estimate> {
  const rows = new Map<string, BankItem>(
    scorer.bundle.manifest.bank?.map((row) => [row.item, { ...row, retired: false }]),
  );
  for (const item of retired) rows.set(item, { ...rows.get(item), item, retired: true });
  const bank = [...rows.values()];
  return async (attempt, options) =>
    (await scorer.score([{ ...sitting, ...attempt }], { bank, changed, exposure, ...options }))[0];
}
