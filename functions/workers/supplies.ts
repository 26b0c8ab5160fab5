/** A worker cannot reach the store, so it keeps the banks and models that it has been sent, and asks for those it lacks. */
import { LRUCache } from "lru-cache";
import type { Scorer } from "../../core/scorer.ts";
import type { WorkerTask } from "../../runtime/worker-tasks.ts";
import type { BankRecord, OpenBank } from "../records/bank-record.ts";
import { isOpen, scorerFor } from "../scorers.ts";

export interface Supplied<Input> {
  input: Input;
  supplies: { bank: Omit<OpenBank, "record"> & { record?: BankRecord }; zips: Record<string, Uint8Array> };
}

/** `needs` lists models. The bank is sent with them. */
export type SuppliedAnswer<Output> = { output: Output } | { needs: string[] };

export type SuppliedTask<Input, Output> = WorkerTask<Supplied<Input>, SuppliedAnswer<Output>>;

const banks = new LRUCache<string, BankRecord>({ max: 32 });

/** Runs `work` with a scorer for each of the models that `modelsIn` names. */
export async function withSupplies<Output>(
  { bank: { id, version, record: sent }, zips }: Supplied<unknown>["supplies"],
  modelsIn: (bank: BankRecord) => (string | undefined)[],
  work: (bank: OpenBank, scorers: Map<string | undefined, Scorer>) => Output | Promise<Output>,
): Promise<SuppliedAnswer<Output>> {
  const record = banks.get(version) ?? sent;
  if (!record) return { needs: [] };
  banks.set(version, record);
  const models = [...new Set(modelsIn(record))].filter((model) => model !== undefined);
  const needs = models.filter((model) => !(model in zips || isOpen(model)));
  if (needs.length > 0) return { needs };
  const scorers = await Promise.all(
    models.map(async (model) => [model, await scorerFor(model, async () => zips[model])] as const),
  );
  return { output: await work({ id, version, record }, new Map(scorers)) };
}
