import { basename, extname, resolve } from "node:path";
import { Command, Option } from "commander";
import { InputError } from "../../core/errors.ts";
import { note } from "../printing.ts";

interface Flags {
  out?: string;
  title?: string;
  items?: boolean;
  json?: boolean;
}

export const inspectCommand: Command = new Command("inspect")
  .description("show a bundle's model card, or write a report on its items")
  .argument("<model>", "a bundle's folder")
  .addOption(
    new Option("--out <file>", "write a report for item writers, as one .html page").conflicts(["items", "json"]),
  )
  .option("--title <text>", "the report's title (default: the folder's name)")
  .option("--items", "print CSV of each item's parameters, fit and bias by group")
  .option("--json", "print JSON")
  .action(async (folder: string, flags: Flags) => {
    if (flags.out !== undefined) return writeReport(folder, flags.out, flags.title);
    if (flags.title !== undefined) throw new InputError("--title names the report, so it needs --out.");
    const bundle = await (await import("../../runtime/bundle-folder.ts")).openBundle(folder);
    const { card } = bundle.manifest;
    if (flags.items && !card.items) throw new InputError("This model was trained without item scores.");
    if (flags.json) console.log(JSON.stringify(flags.items ? card.items : { model: bundle.id, ...card }, null, 2));
    else if (flags.items) process.stdout.write((await import("../model-card.ts")).itemsCsv(card.items ?? []));
    else console.log((await import("../model-card.ts")).wholeCard(bundle));
  });

async function writeReport(folder: string, out: string, title: string = basename(resolve(folder))): Promise<void> {
  if (![".html", ".htm"].includes(extname(out).toLowerCase()))
    throw new InputError(`${out}: the report is a web page, so name the file .html.`);
  const [{ openBundle }, { modelReport }, { writeOutput }, { cliOptions }] = await Promise.all([
    import("../../runtime/bundle-folder.ts"),
    import("../../reports/inspect/report.ts"),
    import("../marks-reading.ts"),
    import("../wording.ts"),
  ]);
  await writeOutput(out, modelReport(await openBundle(folder), { title, spell: cliOptions }));
  note("It can show the items' keys, so keep it from students.");
}
