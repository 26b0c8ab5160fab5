/** A bank's history of models, and which of them scores an attempt. */
import type { ModelHistory } from "../../protocol/models.ts";
import { HttpError } from "../http/http-error.ts";
import type { AttemptRecord } from "./attempt-record.ts";
import type { BankChange, BankRecord, StoredPublication } from "./bank-record.ts";
import { testId } from "./ids.ts";

const EVERY_TEST = "*";

const stands = ({ withdrawnAt }: StoredPublication): boolean => withdrawnAt === undefined;

export const isStanding = ({ published }: BankRecord, model: string): boolean =>
  published.some((publication) => publication.model === model && stands(publication));

export const currentPublication = ({ published }: BankRecord): StoredPublication | undefined =>
  published.findLast(stands);

export const currentModel = (bank: BankRecord): string | undefined => currentPublication(bank)?.model;

/**
 * An attempt keeps the model that it began with. If that is withdrawn it takes the one before, and failing that the
 * first that stands. Once finished, it moves on to any later one that its test has been rescored with.
 */
export function modelOf({ published }: BankRecord, { model, test, finishedAt }: AttemptRecord): string | undefined {
  const pinned = published.findLastIndex((publication) => publication.model === model);
  const id = finishedAt && testId(test);
  const chosen = published.findLast(
    (publication, index) =>
      stands(publication) &&
      (index <= pinned || (id && publication.rescored?.some((moved) => moved === id || moved === EVERY_TEST))),
  );
  return (chosen ?? published.find(stands))?.model;
}

export function noModel(): never {
  throw new HttpError("no-model", "This test has no model yet. Export its logs, train one and publish it.");
}

/** Publishing the current model again changes nothing, whatever `ifCurrent` says, so that a retry succeeds. */
export function withPublished(bank: BankRecord, model: string, ifCurrent?: string | null): BankChange | undefined {
  const current = currentModel(bank);
  if (current === model) return undefined;
  if (ifCurrent !== undefined && (ifCurrent ?? undefined) !== current)
    throw new HttpError("conflict", `The current model is ${current ?? "none"}, not ${ifCurrent ?? "none"}.`);
  const published = [...bank.published, { model, publishedAt: new Date().toISOString() }];
  return { published, rescores: !current || bank.published.some((earlier) => earlier.model === model) };
}

export function withWithdrawn({ published }: BankRecord, model: string): BankChange | undefined {
  const goes = (publication: StoredPublication): boolean => publication.model === model && stands(publication);
  if (!published.some(goes)) return undefined;
  const withdrawnAt = new Date().toISOString();
  return { published: published.map((one) => (goes(one) ? { ...one, withdrawnAt } : one)), rescores: true };
}

/** Without a `test`, every test on the bank is rescored. */
export function withRescored(bank: BankRecord, test?: string): BankChange | undefined {
  const current = currentPublication(bank) ?? noModel();
  const { rescored = [] } = current;
  const moved = test === undefined ? EVERY_TEST : testId(test);
  if (rescored.includes(moved) || rescored.includes(EVERY_TEST)) return undefined;
  const changed = { ...current, rescored: [...rescored, moved], rescoredAt: new Date().toISOString() };
  return { published: bank.published.map((one) => (one === current ? changed : one)), rescores: true };
}

export function historyOf(names: { bank: string; test?: string }, bank: BankRecord): ModelHistory {
  const history = bank.published.map(({ rescored, ...publication }) => publication);
  return { ...names, current: currentModel(bank), published: history.filter(stands), history };
}
