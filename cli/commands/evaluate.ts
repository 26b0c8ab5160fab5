import { Command } from "commander";
import { InputError } from "../../core/errors.ts";
import { positiveNumber } from "../arguments.ts";
import { withTightHeap } from "../heap.ts";
import { addInputOptions, type InputOptions, readInputs } from "../inputs.ts";
import { addTrainingOptions, checkHasInputs, type TrainingFlags, trainOptionsOf } from "../training-options.ts";

interface Flags extends InputOptions, TrainingFlags {
  minutes?: number[];
  model?: string;
  against?: string;
  json?: boolean;
}

export const evaluateCommand: Command = addTrainingOptions(
  addInputOptions(
    new Command("evaluate").description("cross-validate training, or judge a trained model, beside the baselines"),
    {
      folds: true,
      criterion: true,
    },
  )
    .option(
      "--minutes <numbers...>",
      "also give the figures after these minutes of each attempt",
      (text, earlier: number[] = []) => [...earlier, ...text.split(",").map(positiveNumber)],
    )
    .option("--model <folder>", "judge this bundle on all the attempts, in place of training")
    .option("--against <folder>", "with --model: say whether it is no worse than this bundle")
    .option("--json", "print JSON"),
).action(async (flags: Flags) => {
  checkHasInputs(flags);
  if (flags.against !== undefined && flags.model === undefined)
    throw new InputError("--against compares two bundles, so give the other with --model.");
  const [{ openBundle }, { modelItems }] = await Promise.all([
    import("../../runtime/bundle-folder.ts"),
    import("../../batch/scoring.ts"),
  ]);
  const [model, current] = await Promise.all(
    [flags.model, flags.against].map((folder) => (folder === undefined ? undefined : openBundle(folder))),
  );
  const known = model && [model, current ?? []].flat().flatMap(({ manifest }) => modelItems(manifest));
  const { attempts, items, bank } = await readInputs(flags, known);
  if (model && current) {
    const [{ compareModels }, { formatComparison }] = await Promise.all([
      import("../../training/evaluation/compare.ts"),
      import("../comparison.ts"),
    ]);
    const comparison = await compareModels(attempts, { current, candidate: model, bank });
    return console.log(flags.json ? JSON.stringify(comparison, null, 2) : formatComparison(comparison));
  }

  const [{ evaluate }, { formatLogEvaluation, mainTables, abilityByGroupTable }, { formatMarksEvaluation }] =
    await Promise.all([
      import("../../training/evaluation/evaluate.ts"),
      import("../log-figures.ts"),
      import("../marks-figures.ts"),
    ]);
  const result = await withTightHeap((onProgress) =>
    evaluate(attempts, { ...trainOptionsOf(flags), items, bank, model, minutes: flags.minutes, onProgress }),
  );
  if (flags.json) console.log(JSON.stringify(result, null, 2));
  else if ("models" in result)
    console.log(
      [
        formatMarksEvaluation(result),
        ...mainTables({ ability: result.ability, criterion: result.criterion }),
        ...abilityByGroupTable(result.abilityByGroup ?? []),
      ].join("\n\n"),
    );
  else console.log(formatLogEvaluation(result));
});
