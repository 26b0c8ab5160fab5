import { Command } from "commander";
import { addInputOptions, type InputOptions, readInputs } from "../inputs.ts";
import { note, withProgress } from "../printing.ts";
import { addTrainingOptions, checkHasInputs, type TrainingFlags, trainOptionsOf } from "../training-options.ts";

interface Flags extends InputOptions, TrainingFlags {
  out: string;
  anchor?: string;
  omittedAsZero?: boolean;
}

export const trainCommand: Command = addTrainingOptions(
  addInputOptions(new Command("train").description("train a model bundle on logs, outcomes and marks"))
    .requiredOption("--out <folder>", "where to write the bundle")
    .option("--omitted-as-zero", "score a skipped item 0; one not reached stays missing")
    .option("--anchor <folder>", "an earlier bundle, whose ability scale and archetype numbers are kept"),
).action(async (flags: Flags) => {
  checkHasInputs(flags);
  const { checkBundleDestination, openBundle, saveBundle } = await import("../../runtime/bundle-folder.ts");
  await checkBundleDestination(flags.out);
  const anchor = flags.anchor === undefined ? undefined : await openBundle(flags.anchor);
  const { attempts, items } = await readInputs(flags);
  const [{ train }, { cardSummary }] = await Promise.all([
    import("../../training/train.ts"),
    import("../model-card.ts"),
  ]);
  const bundle = await withProgress((onProgress) =>
    train(attempts, { ...trainOptionsOf(flags), items, anchor, omittedAsZero: flags.omittedAsZero, onProgress }),
  );
  await saveBundle(bundle, flags.out);
  console.log(cardSummary(bundle));
  note("", `Saved model ${bundle.id} in ${flags.out}. "workings inspect ${flags.out}" shows its whole card.`);
});
