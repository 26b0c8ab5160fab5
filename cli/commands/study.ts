import { Command, Option } from "commander";
import { wholeNumber } from "../arguments.ts";
import { addInputOptions } from "../inputs.ts";

export const studyCommand: Command = addInputOptions(
  new Command("study").description("compare the PISA study's 24 networks on your data, for ability and for each item"),
  { folds: true },
)
  .option("--out <folder>", "for report.html and study.json; run again with the same folder to resume", "study")
  .option("--json", "print JSON")
  .addOption(new Option("--level <level>", "one level only (default: both)").choices(["item", "test"]))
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
