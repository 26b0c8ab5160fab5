import { Command, InvalidArgumentError } from "commander";
import type { ReadResult } from "../../formats/logs/read.ts";
import { positiveNumber } from "../arguments.ts";
import { withTightHeap } from "../heap.ts";
import { addInputOptions, type InputOptions, readInputs } from "../inputs.ts";
import { note } from "../printing.ts";
import { addTrainingOptions, checkHasInputs, type TrainingFlags, trainOptionsOf } from "../training-options.ts";

interface Flags extends InputOptions, TrainingFlags {
  out: string;
  anchor?: string;
  changed?: string[];
  scalingConstant?: number;
  scaleMean?: number;
  scaleSd?: number;
  omittedAsZero?: boolean;
}

export const trainCommand: Command = addTrainingOptions(
  addInputOptions(
    new Command("train").description("train a model bundle on logs, outcomes and marks, or import IRT parameters"),
  )
    .requiredOption("--out <folder>", "where to write the bundle")
    .option("--omitted-as-zero", "score a skipped item 0; one not reached stays missing")
    .option("--anchor <folder>", "an earlier bundle, whose scale and items are kept and added to")
    .option("--changed <items...>", "items that have changed or leaked: no work on them is used")
    .optionsGroup("IRT parameters in the bank:")
    .option("--scaling-constant <D>", "1.7 where they are on the normal metric (default: 1)", positiveNumber)
    .option("--scale-mean <number>", "students' mean ability on their scale (default: 0)", anyNumber)
    .option("--scale-sd <number>", "and its standard deviation (default: 1)", positiveNumber)
    .optionsGroup("Options:"),
).action(async (flags: Flags) => {
  const isBankAlone = flags.bank !== undefined && !(flags.logs ?? flags.outcomes ?? flags.marks ?? flags.covariates);
  if (!isBankAlone) checkHasInputs(flags);
  const { checkBundleDestination, openBundle, saveBundle } = await import("../../runtime/bundle-folder.ts");
  await checkBundleDestination(flags.out);
  const anchor = flags.anchor === undefined ? undefined : await openBundle(flags.anchor);
  const { attempts, items, bank } = isBankAlone ? await readBankAlone(flags) : await readInputs(flags);
  const [{ train }, { cardSummary }] = await Promise.all([
    import("../../training/train.ts"),
    import("../model-card.ts"),
  ]);
  const { omittedAsZero, scalingConstant: scaling, scaleMean: mean, scaleSd: sd } = flags;
  const changed = flags.changed?.map((id) => ({ id }));
  const ofBank = { items, bank, anchor, changed, parameterScale: { scaling, mean, sd } };
  const bundle = await withTightHeap((onProgress) =>
    train(attempts, { ...trainOptionsOf(flags), ...ofBank, omittedAsZero, onProgress }),
  );
  await saveBundle(bundle, flags.out);
  console.log(cardSummary(bundle));
  note("", `Saved model ${bundle.id} in ${flags.out}. "workings inspect ${flags.out}" shows its whole card.`);
});

async function readBankAlone({ bank, encoding }: Flags): Promise<Pick<ReadResult, "attempts" | "items" | "bank">> {
  const { readBank } = await import("../../formats/marks/bank.ts");
  return { attempts: [], bank: await readBank(bank as string, { encoding }) };
}

function anyNumber(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("Give a number.");
  return Number(text);
}
