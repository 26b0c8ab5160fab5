/** Scoring by a test's bank, in the process that has the request. */
import type { Attempt } from "../../core/attempt.ts";
import type { BankItem } from "../../core/bank/item.ts";
import type { ChangedItem } from "../../core/check/result.ts";
import type { ScoreOptions, Scorer } from "../../core/scorer.ts";
import type { LoadedAttempt } from "./attempt-record.ts";
import type { OpenBank } from "./bank-record.ts";
import { withVersions } from "./bank-table.ts";
import { type Exposure, readExposure } from "./exposure.ts";
import { bankOptions, findingsAgainst } from "./findings.ts";
import { testOf } from "./ids.ts";
import { loadScorer } from "./models.ts";
import { currentModel, modelOf } from "./publications.ts";
import { readAttempt } from "./read-attempts.ts";
import type { Tenant } from "./tenant.ts";
import { openTest } from "./tests.ts";

/** An attempt with its items' versions, and all else that its estimate depends on. */
export interface AttemptInBank extends LoadedAttempt {
  version: string;
  bank: OpenBank;
  model?: string;
}

export async function readAttemptInBank(tenant: Tenant, id: string): Promise<AttemptInBank> {
  const [read, { bank }] = await Promise.all([readAttempt(tenant, id), openTest(tenant, testOf(id))]);
  return {
    ...read,
    attempt: withVersions(read.attempt, read.record, bank),
    version: `${read.version} ${bank.id} ${bank.version}`,
    bank,
    model: modelOf(bank.record, read.record),
  };
}

/** Exposure bears only on the choice of an adaptive test's next item. */
export const choosesItems = ({ adaptive, finished }: Pick<Attempt, "adaptive" | "finished">): boolean =>
  adaptive !== undefined && !finished;

export async function exposureFor(tenant: Tenant, test: string, attempt: Attempt): Promise<Exposure | undefined> {
  return choosesItems(attempt) ? readExposure(tenant, test) : undefined;
}

/** A model's scorer that is always told of the bank. */
export async function scorerInBank(
  tenant: Tenant,
  bank: OpenBank,
  model: string,
  startedAt?: string,
): Promise<Omit<Scorer, "release">> {
  const { bundle, score, readLogs } = await loadScorer(tenant, model);
  return {
    bundle,
    readLogs,
    score: (attempts, options?: ScoreOptions) =>
      score(attempts, { ...options, ...bankOptions(bank.record, bundle, startedAt) }),
  };
}

export interface ScoringBasis {
  model?: string;
  bank: BankItem[];
  changed: ChangedItem[];
}

/** Takes the test's id. A model that has been published again since its withdrawal stands. */
export async function isWithdrawn(tenant: Tenant, test: string, model: string): Promise<boolean> {
  const { published } = (await openTest(tenant, test)).bank.record;
  return published.findLast((publication) => publication.model === model)?.withdrawnAt !== undefined;
}

/** What a batch job of a test, given by its id, is to be scored by. */
export async function scoringBasis(tenant: Tenant, test: string): Promise<ScoringBasis> {
  const { record } = (await openTest(tenant, test)).bank;
  const model = currentModel(record);
  const findings =
    model && record.findings.length > 0 ? findingsAgainst(record, (await loadScorer(tenant, model)).bundle) : [];
  return { model, bank: record.items, changed: findings.map(({ id, messages }) => ({ id, messages })) };
}
