import type { LabelledAttempt } from "../../core/attempt.ts";
import type { BankItem } from "../../core/bank/item.ts";
import type { Bundle } from "../../core/bundle.ts";
import type { ChangedItem } from "../../core/check/result.ts";

/** Times are ISO 8601, by the server's clock, so they sort as text. */
export type DatedAttempt = LabelledAttempt & { startedAt: string };
export type NamedItem = ChangedItem & { namedAt: string };

/** As much of the API's client as retraining calls. */
export interface ModelServer {
  listModels(
    of: { test: string } | { bank: string },
  ): Promise<{ bank: string; current?: string; published: { model: string; publishedAt: string }[] }>;
  readBank(bank: string): Promise<{ items: BankItem[] }>;
  readModel(model: string): Promise<Bundle>;
  checkModel(of: { bank: string }): Promise<{ changed: NamedItem[] }>;
  readCheck(of: { bank: string }): Promise<{ changed: NamedItem[] }>;
  exportAttempts(of: { bank: string }): AsyncIterable<DatedAttempt>;
  publishModel(to: { bank: string }, bundle: Bundle, options: { ifCurrent: string | null }): Promise<unknown>;
}
