import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { Command } from "commander";
import type { BankItem } from "../../core/bank/item.ts";
import { InputError } from "../../core/errors.ts";
import { unescapeName } from "../../formats/table/escapes.ts";
import { csvText } from "../../formats/table/write.ts";
import type { Client, ExportTable } from "../../sdk/client/index.ts";
import { note } from "../printing.ts";
import { addRemoteOptions, bankOrTest, type RemoteOptions, withClient } from "../remote.ts";

interface ExportOptions extends RemoteOptions {
  cohort?: string;
  out: string;
}

/** A table whose first page has come. */
interface Download {
  first: string;
  rest: AsyncIterable<Uint8Array>;
}

const TABLES = ["logs", "outcomes", "covariates", "bank"] as const;
const BANK_COLUMNS = ["item", "max", "topic", "family", "key", "options", "version", "retired"] as const;
/** The header of a table that has no column but those that name an attempt. */
const BARE_HEADER = /^student,attempt(,test)?\n/;
const ROW_FOR_EACH_ANSWER = /^student,attempt(,test)?,item,score,/;

export const exportCommand: Command = addRemoteOptions(new Command("export"))
  .description("fetch a test's or a bank's attempts from a server, as the files that train reads")
  .option("--cohort <name>", "only this cohort's attempts")
  .requiredOption("--out <folder>", "where to write logs.csv, outcomes.csv, covariates.csv and bank.csv")
  .action((options: ExportOptions) => withClient(options, (client) => exportTables(client, options)));

/** Nothing takes its name until all has come, so a download that breaks off leaves no mixture of two exports. */
async function exportTables(client: Client, options: ExportOptions): Promise<void> {
  const pathOf = (table: string): string => join(options.out, `${table}.csv`);
  const partialOf = (table: string): string => `${pathOf(table)}.partial`;
  const clearUp = (): Promise<unknown> => Promise.all(TABLES.map((table) => rm(partialOf(table), { force: true })));
  try {
    await clearUp();
    await download(client, options, partialOf);
    for (const table of TABLES) await putInPlace(partialOf(table), pathOf(table));
  } finally {
    await clearUp();
  }
}

async function download(client: Client, options: ExportOptions, pathOf: (table: string) => string): Promise<void> {
  const { cohort, out } = options;
  const of = bankOrTest(options);
  const begin = async (table: ExportTable): Promise<Download> => {
    const rest = client.exportTable(table, { ...of, cohort });
    return { first: Buffer.from((await rest.next()).value).toString(), rest };
  };
  const save = async (table: ExportTable, { first, rest }: Download): Promise<void> => {
    if (BARE_HEADER.test(first)) return note(`No ${table} have been recorded.`);
    await writeFile(pathOf(table), first, { mode: 0o600 });
    await writeFile(pathOf(table), rest, { flag: "a" });
  };
  const outcomes = await begin("outcomes");
  // Outcomes have a row for every attempt, marked or not.
  if (!outcomes.first.split("\n", 2)[1])
    throw new InputError(
      `The server has no attempts at ${options.bank ?? options.test}${cohort ? ` in ${cohort}` : ""}.`,
    );
  await mkdir(out, { recursive: true });
  await save("logs", await begin("logs"));
  if (!ROW_FOR_EACH_ANSWER.test(outcomes.first)) {
    const { withHeaderFor } = await import("../../formats/logs/write.ts");
    outcomes.first = withHeaderFor(await itemsIn(pathOf("logs")), outcomes.first);
  }
  await save("outcomes", outcomes);
  await save("covariates", await begin("covariates"));
  const { items } = await client.readBank((await client.listModels(of)).bank);
  if (items.length > 0) await writeFile(pathOf("bank"), bankCsv(items), { mode: 0o600 });
}

const bankCsv = (items: BankItem[]): string =>
  csvText([BANK_COLUMNS, ...items.map((item) => BANK_COLUMNS.map((column) => item[column]))]);

async function itemsIn(log: string): Promise<string[]> {
  const { openTable } = await import("../../formats/table/table.ts");
  const { columns, batches } = await openTable(log, () => true);
  const column = columns.findIndex(({ name }) => name === "item");
  const items = new Set<string>();
  for await (const rows of batches) for (const { cells } of rows) items.add(cells[column]);
  return Array.from(items, unescapeName);
}

async function putInPlace(partial: string, path: string): Promise<void> {
  if (existsSync(partial)) {
    await rename(partial, path);
    note(`Wrote ${path}.`);
  } else if (existsSync(path)) {
    // Left where it is, it would be read as this export's.
    await rename(path, `${path}.earlier`);
    note(`Moved ${basename(path)}, which is not from this export, to ${path}.earlier.`);
  }
}
