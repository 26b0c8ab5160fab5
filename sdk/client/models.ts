import type { Bundle } from "../../core/bundle.ts";
import type { BankOrTest } from "../../protocol/banks.ts";
import type { ExportedAttempt, ExportScope, ExportTable } from "../../protocol/exports.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { CheckStatus, ModelHistory } from "../../protocol/models.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { wholeBundle } from "./paged.ts";
import type { Transport } from "./transport.ts";

/** A test's models are its bank's. Where that bank is shared, name it to publish or withdraw: the test gets `conflict`. */
export interface ModelCalls {
  /**
   * Makes a bundle the model that new attempts get.
   *
   * @param options `ifCurrent` publishes only over that model or, given `null`, only where there is none.
   * @throws ApiError `conflict` where another is current.
   */
  publishModel(to: BankOrTest, bundle: Bundle, options?: { ifCurrent?: string | null }): Promise<ModelHistory>;
  listModels(of: BankOrTest): Promise<ModelHistory>;
  /** A bundle that has been published, by its hash. */
  readModel(model: string): Promise<Bundle>;
  /** Withdraws the current model, which then scores nobody. Given `from`, it does so only if that is the current one. */
  rollBackModel(of: BankOrTest, from?: string): Promise<ModelHistory>;
  /** Withdraws a model, whether or not it is the current one. */
  withdrawModel(of: BankOrTest, model: string): Promise<ModelHistory>;
  /** Moves finished attempts to the current model, and the others as they finish. The feed gives them again. */
  rescore(of: BankOrTest): Promise<ModelHistory>;
  /**
   * Holds the current model against its bank's latest attempts now, as the server does by itself while marks arrive.
   *
   * @param options `since`, in ISO 8601, reaches back to attempts that started before the model was published.
   */
  checkModel(of: BankOrTest, options?: { since?: string }): Promise<CheckStatus>;
  /** The items that checks have named and that are no longer trusted, with the reasons. */
  readCheck(of: BankOrTest): Promise<CheckStatus>;
  /** Trusts a named item again. Only attempts that start from now on can name it once more. */
  clearItem(of: BankOrTest, item: string): Promise<CheckStatus>;
  /**
   * A CSV file that `workings train` reads, in chunks.
   *
   * @example
   * await writeFile("logs.csv", client.exportTable("logs", { test: "mock-1" }));
   */
  exportTable(table: ExportTable, of: ExportScope): AsyncGenerator<Uint8Array<ArrayBuffer>>;
  /**
   * A test's or a bank's attempts, as `train` takes them.
   *
   * @example
   * const attempts = await Array.fromAsync(client.exportAttempts({ bank: "maths" }));
   */
  exportAttempts(of: ExportScope): AsyncGenerator<ExportedAttempt>;
}

const named = (of: BankOrTest): object => (typeof of === "string" ? { test: of } : of);

export function modelCalls({ send, json, pages }: Transport): ModelCalls {
  const listModels = (of: BankOrTest): Promise<ModelHistory> => json(ROUTES.listModels, { query: named(of) });
  return {
    async publishModel(to, bundle, options) {
      const packed = (await import("../../protocol/packed-bundle.ts")).packBundle(bundle);
      const parts = Math.ceil(packed.length / LIMITS.pageBytes);
      for (let part = 0; part < parts; part++) {
        const body = packed.subarray(part * LIMITS.pageBytes, (part + 1) * LIMITS.pageBytes);
        await send(ROUTES.uploadModelPart, { path: { model: bundle.id, part: `${part}` }, body });
      }
      return json(ROUTES.publishModel, { json: { ...named(to), model: bundle.id, parts, ...options } });
    },
    listModels,
    readModel: (model) => wholeBundle(pages(ROUTES.readModel, { path: { model } })),
    async rollBackModel(of, from) {
      from ??= (await listModels(of)).current;
      return from ? json(ROUTES.rollBackModel, { json: { ...named(of), from } }) : listModels(of);
    },
    withdrawModel: (of, model) => json(ROUTES.withdrawModel, { json: { ...named(of), model } }),
    rescore: (of) => json(ROUTES.rescore, { json: named(of) }),
    checkModel: (of, options) => json(ROUTES.checkModel, { json: { ...named(of), ...options } }),
    readCheck: (of) => json(ROUTES.readCheck, { query: named(of) }),
    clearItem: (of, item) => json(ROUTES.clearItem, { json: { ...named(of), item } }),
    exportTable: (table, query) => pages(ROUTES.exportTable, { path: { table }, query }),
    exportAttempts: (query) => attemptsIn(pages(ROUTES.exportAttempts, { query })),
  };
}

/** A line is an attempt, or a list of more events for the one before it. A page ends with a whole line. */
async function* attemptsIn(pages: AsyncIterable<Uint8Array>): AsyncGenerator<ExportedAttempt> {
  let attempt: ExportedAttempt | undefined;
  for await (const page of pages) {
    for (const line of new TextDecoder().decode(page).split("\n").slice(0, -1)) {
      const value = JSON.parse(line);
      if (Array.isArray(value)) attempt?.events.push(...value);
      else {
        if (attempt) yield attempt;
        attempt = value;
      }
    }
  }
  if (attempt) yield attempt;
}
