/** Before any attempt is scored, the model is checked against a sample of them, so that changed items are not trusted. */
import { mean, range } from "d3-array";
import type { Attempt } from "../core/attempt.ts";
import { workedItems } from "../core/attempt-scope.ts";
import type { Manifest } from "../core/bundle.ts";
import { checkModel } from "../core/check/check-model.ts";
import { type ChangedItem, changedItems } from "../core/check/result.ts";
import { clamp } from "../core/maths.ts";
import type { Message } from "../core/messages/index.ts";
import type { Scorer } from "../core/scorer.ts";
import type { ScoringOptions } from "./job.ts";

export interface SampleCheck {
  /** For the scorer. */
  changed: ChangedItem[];
  /** Every item named, those whose edit the bank states among them. */
  named: string[];
  messages: Message[];
  /** Why there is nothing worth scoring, where a batch's sample shows that. */
  useless?: Message;
}

const SAMPLE = { least: 1000, most: 10_000, forEachItem: 150 };
const MOST_ITEMS_EXPLAINED = 20;

/** More where each attempt has few of a bank's items, as these first attempts show. */
export function sampleSize({ marks, logs }: Manifest, attempts: readonly Attempt[]): number {
  const items = (marks ?? logs?.layout)?.items.length ?? 0;
  const each = mean(attempts.slice(0, 100), (attempt) => workedItems(attempt).size) || 1;
  return clamp(Math.ceil((SAMPLE.forEachItem * items) / each), SAMPLE.least, SAMPLE.most);
}

/** At most `most` of them. A file is often in order of school or of time, so its first will not do. */
export function evenlySpread(attempts: readonly Attempt[], most: number): Attempt[] {
  const size = Math.min(attempts.length, most);
  return range(size).map((place) => attempts[Math.floor((place * attempts.length) / size)]);
}

export async function checkSample(
  scorer: Scorer,
  attempts: readonly Attempt[],
  { reading, changed, check = true }: ScoringOptions,
): Promise<SampleCheck> {
  const sample = evenlySpread(attempts, check ? sampleSize(scorer.bundle.manifest, attempts) : 0);
  const found = await checkModel(scorer, sample, { bank: reading?.bank, changed });
  const named = found.items.filter((item) => item.changed);
  const messages = named
    .slice(0, MOST_ITEMS_EXPLAINED)
    .map(({ id, messages }): Message => ({ code: "batch-item-changed", values: { item: id, reasons: messages } }));
  const others = named.slice(MOST_ITEMS_EXPLAINED).map(({ id }) => id);
  if (others.length > 0) messages.push({ code: "batch-more-changed", values: { items: others } });
  return { changed: changedItems(found), named: named.map(({ id }) => id), messages };
}
