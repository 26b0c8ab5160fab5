import { existsSync } from "node:fs";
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

/** The header of a table that has no column but those that name an attempt. */
const BARE_HEADER = "student,attempt";

export const exportCommand: Command = addRemoteOptions(new Command("export"))
  .description("fetch a test's attempts from a server, as the files that train reads")
  .option("--cohort <name>", "only this cohort's attempts")
  .requiredOption("--out <folder>", "where to write logs.csv, outcomes.csv and covariates.csv")
  .action((options: ExportOptions) =>
    withClient(options, async (client) => {
      const { test, cohort, out } = options;
      for (const table of ["outcomes", "logs", "covariates"] as const) {
        const pages = client.exportTable(table, { test, cohort });
        const { value: first } = await pages.next();
        const [header, row] = Buffer.from(first).toString().split("\n", 2);
        // Outcomes have a row for every attempt, marked or not.
        if (table === "outcomes" && !row)
          throw new InputError(`The server has no attempts at ${test}${cohort ? ` in ${cohort}` : ""}.`);
        await mkdir(out, { recursive: true });
        const path = join(out, `${table}.csv`);
        if (header !== BARE_HEADER) await saveWhole(path, first, pages);
        else note(`No ${table} have been recorded${existsSync(path) ? `: ${path} is from an earlier export` : ""}.`);
      }
    }),
  );

/** A download that breaks off must not leave a file that looks complete. */
async function saveWhole(path: string, first: Uint8Array, rest: AsyncIterable<Uint8Array>): Promise<void> {
  const partial = `${path}.partial`;
  try {
    await writeFile(partial, first, { mode: 0o600 });
    await writeFile(partial, rest, { flag: "a" });
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
  note(`Wrote ${path}.`);
}
