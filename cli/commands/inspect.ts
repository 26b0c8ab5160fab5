import { Command } from "commander";
import { InputError } from "../../core/errors.ts";

export const inspectCommand: Command = new Command("inspect")
  .description("show a bundle's model card")
  .argument("<model>", "a bundle's folder")
  .option("--items", "print CSV of each item's parameters, fit and bias by group")
  .option("--json", "print JSON")
  .action(async (folder: string, flags: { items?: boolean; json?: boolean }) => {
    const bundle = await (await import("../../runtime/bundle-folder.ts")).openBundle(folder);
    const { card } = bundle.manifest;
    if (flags.items && !card.items) throw new InputError("This model was trained without item scores.");
    if (flags.json) console.log(JSON.stringify(flags.items ? card.items : { model: bundle.id, ...card }, null, 2));
    else if (flags.items) process.stdout.write((await import("../model-card.ts")).itemsCsv(card.items ?? []));
    else console.log((await import("../model-card.ts")).wholeCard(bundle));
  });
