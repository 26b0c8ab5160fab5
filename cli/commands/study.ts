import { Command, Option } from "commander";
import { addActionKindOptions } from "../action-kinds.ts";
import { positiveNumber, wholeNumber } from "../arguments.ts";
import { addInputOptions } from "../inputs.ts";

export const studyCommand: Command = addActionKindOptions(
  addInputOptions(
    new Command("study").description(
      "compare published networks on your data: for ability, for each item and for pacing",
    ),
    { folds: true },
  ),
)
  .option("--out <folder>", "for report.html and study.json; run again with the same folder to resume", "study")
  .option("--json", "print JSON")
  .addOption(new Option("--level <level>", "one level only (default: all)").choices(["item", "test", "pacing"]))
  .option(
    "--minutes <numbers...>",
    "predict pacing after these minutes (default: 10 20 30)",
    (text, earlier: number[] = []) => earlier.concat(text.split(",").map(positiveNumber)),
  )
  .addOption(new Option("--cell <cells...>", "these cells only (default: all)").choices(["rnn", "gru", "lstm"]))
  .option("--layers <count>", "1 or 2 only (default: both)", wholeNumber(1, 2))
  .addOption(
    new Option("--optimiser <settings>", "published is the study's Adam at 1e-4, which is much slower")
      .choices(["workings", "published"])
      .default("workings"),
  )
  .option("--seed <number>", "the same data and seed give the same figures", wholeNumber(0, 2 ** 24), 1)
  .option("--threads <count>", "worker threads (default: one for each core)", wholeNumber(1, 256))
  .action(async (flags) => (await import("../study-files.ts")).writeStudy(flags));
