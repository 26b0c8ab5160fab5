import { Command } from "commander";

export const inspectCommand: Command = new Command("inspect")
  .description("show a bundle's model card")
  .argument("<model>", "a bundle's folder")
  .option("--json", "print JSON")
  .action(async (folder: string, { json }: { json?: boolean }) => {
    const [{ openBundle }, { wholeCard }] = await Promise.all([
      import("../../runtime/bundle-folder.ts"),
      import("../model-card.ts"),
    ]);
    const bundle = await openBundle(folder);
    console.log(json ? JSON.stringify({ model: bundle.id, ...bundle.manifest.card }, null, 2) : wholeCard(bundle));
  });
