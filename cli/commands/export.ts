import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Command } from "commander";
import { InputError } from "../../core/errors.ts";
import { note } from "../printing.ts";
import { addRemoteOptions, type RemoteOptions, withClient } from "../remote.ts";

interface ExportOptions extends RemoteOptions {
  cohort?: string;
  out: string;
}

export const exportCommand: Command = addRemoteOptions(new Command("export"))
  .description("Fetch a test's logs, outcomes and covariates from a server, as the files that `train` reads")
  .option("--cohort <name>", "only this cohort's attempts")
  .requiredOption("--out <folder>", "where to write logs.csv, outcomes.csv and covariates.csv")
  .action((options: ExportOptions) =>
    withClient(options, async (client) => {
      const { test, cohort, out } = options;
      if (await isEmpty(client.exportTable("outcomes", { test, cohort })))
        throw new InputError(`The server has no attempts at ${test}${cohort ? ` in ${cohort}` : ""}.`);
      await mkdir(out, { recursive: true });
      for (const table of ["logs", "outcomes", "covariates"] as const)
        await saveWhole(join(out, `${table}.csv`), client.exportTable(table, { test, cohort }));
    }),
  );

/** True of a CSV file whose first page holds only its header. */
async function isEmpty(pages: AsyncIterable<Uint8Array>): Promise<boolean> {
  for await (const page of pages) return Buffer.from(page).indexOf("\n") === page.length - 1;
  return true;
}

/** A download that breaks off must not leave a file that looks complete. */
async function saveWhole(path: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const partial = `${path}.partial`;
  try {
    await writeFile(partial, chunks, { mode: 0o600 });
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
  note(`Wrote ${path}.`);
}
