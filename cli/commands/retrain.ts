import { Command } from "commander";
import { withTightHeap } from "../heap.ts";
import { note } from "../printing.ts";
import { addRemoteOptions, bankOrTest, type RemoteOptions, withClient } from "../remote.ts";
import { addTrainingOptions, type TrainingFlags, trainOptionsOf } from "../training-options.ts";

interface Flags extends RemoteOptions, TrainingFlags {
  out?: string;
  dryRun?: boolean;
}

/** Apart from the 1 of an error, so that a schedule can tell them apart. */
const EXIT_WORSE = 2;

export const retrainCommand: Command = addTrainingOptions(
  addRemoteOptions(new Command("retrain"))
    .description("train on a server's attempts, and publish the model if it is no worse than the current one")
    .option("--out <folder>", "also write the new bundle here, published or not")
    .option("--dry-run", "train and compare, and publish nothing"),
).action(async (flags: Flags) => {
  const { out, dryRun } = flags;
  const of = bankOrTest(flags);
  const { checkBundleDestination, saveBundle } = await import("../../runtime/bundle-folder.ts");
  if (out) await checkBundleDestination(out);
  const [{ retrain }, { cardSummary }, { formatComparison }] = await Promise.all([
    import("../../training/retrain/retrain.ts"),
    import("../model-card.ts"),
    import("../comparison.ts"),
  ]);
  const { bank, candidate, comparison, published } = await withClient(flags, (client) =>
    withTightHeap((onProgress) => retrain(client, of, { ...trainOptionsOf(flags), dryRun, onProgress })),
  );
  if (out) await saveBundle(candidate, out);
  console.log([cardSummary(candidate), ...(comparison ? [formatComparison(comparison)] : [])].join("\n\n"));
  note("", published ? `Published ${candidate.id}. New attempts on ${bank} get it.` : "Nothing was published.");
  if (comparison?.noWorse === false) process.exitCode = EXIT_WORSE;
});
