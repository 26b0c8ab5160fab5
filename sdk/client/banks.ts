import type { BankItem } from "../../core/bank/item.ts";
import type * as Wire from "../../protocol/banks.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { wholeList } from "./paged.ts";
import type { Transport } from "./transport.ts";

export interface BankCalls {
  /**
   * Sets a bank's table, from a list or a CSV or xlsx file. An item that the table no longer lists is retired. For a
   * single test, the bank has the test's name.
   *
   * @throws ApiError `invalid-request` where an item is listed twice, or a cell cannot be read.
   * @example
   * await client.putBank("maths", "item,max,topic,key\nQ1,1,Algebra,B");
   */
  putBank(bank: string, table: readonly BankItem[] | Blob | Uint8Array | string): Promise<Wire.Bank>;
  /**
   * Adds items, or changes the fields given. A new `key`, `max` or `options` with no `version` makes a new version.
   *
   * @example
   * await client.updateItems("maths", [{ item: "Q1", version: "2" }, { item: "Q7", retired: true }]);
   */
  updateItems(bank: string, items: readonly BankItem[]): Promise<Wire.Bank>;
  readBank(bank: string): Promise<Wire.Bank>;
  listBanks(): Promise<Wire.ListedBank[]>;
  /**
   * Sets a test's bank, form, time limit and adaptive rules, all at once. Attempts that have started keep the form, limit
   * and rules that they had.
   *
   * @example
   * await client.putTest({ test: "autumn", bank: "maths", items: ["Q1", "Q2"], timeLimit: 30 });
   */
  putTest(settings: Wire.TestSettings): Promise<void>;
  readTest(test: string): Promise<Wire.TestSettings>;
  /** Those that have settings or attempts. */
  listTests(): Promise<Wire.ListedTest[]>;
  /** Those that have attempts. Each `id` is what `readCohort` takes. */
  listCohorts(test: string): Promise<Wire.ListedCohort[]>;
}

export function bankCalls(transport: Transport): BankCalls {
  const { send, json } = transport;
  return {
    putBank: (bank, table) =>
      Array.isArray(table)
        ? json(ROUTES.putBank, { json: { bank, items: table } })
        : json(ROUTES.uploadBank, { query: { bank }, body: table as Blob }),
    updateItems: (bank, items) => json(ROUTES.updateItems, { json: { bank, items } }),
    readBank: (bank) => json(ROUTES.readBank, { query: { bank } }),
    listBanks: () => wholeList(transport, ROUTES.listBanks, "banks"),
    putTest: async (settings) => void (await send(ROUTES.putTest, { json: settings })),
    readTest: (test) => json(ROUTES.readTest, { query: { test } }),
    listTests: () => wholeList(transport, ROUTES.listTests, "tests"),
    listCohorts: (test) => wholeList(transport, ROUTES.listCohorts, "cohorts", { test }),
  };
}
