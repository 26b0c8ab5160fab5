/** Notices where an attempt is unlike the training logs, so that its estimate is not taken on trust. */
import type { Attempt } from "../attempt.ts";
import type { Message } from "../messages/index.ts";
import type { AttemptFeatures } from "./attempt-features.ts";
import { unknownActionCount } from "./faults.ts";
import type { FeatureIndex } from "./layout.ts";

export function logWarnings(index: FeatureIndex, attempt: Attempt, features: AttemptFeatures): Message[] {
  const { events } = attempt;
  const { logs, covariates, fault } = features;
  const { layout, itemOf } = index;
  let steps = 0;
  let unknown = 0;
  for (const log of logs) {
    steps += log.tokens.length;
    unknown += unknownActionCount(log);
  }
  const warnings: Message[] = [];
  if (steps < events.length && events.some(({ item }) => !itemOf.has(item)))
    warnings.push({ code: "unknown-items", values: {} });
  if (fault !== "unknown-actions" && unknown > steps * (0.2 + 2 * layout.unknownShare))
    warnings.push({ code: "unknown-actions", values: {} });
  if (fault) warnings.push({ code: fault, values: {} });
  if (covariates.length > 0 && covariates.every(Number.isNaN))
    warnings.push({ code: "covariates-missing", values: {} });
  return warnings;
}
