import { Command } from "commander";
import { positiveNumber, wholeNumber } from "../arguments.ts";

export const simulateCommand: Command = new Command("simulate")
  .description("write the logs and marks of a simulated maths test, with the truth behind them")
  .requiredOption("--out <folder>", "where to write the CSV files")
  .option("--students <count>", "how many sit the test", wholeNumber(1, 1_000_000), 500)
  .option("--items <count>", "how many items it has", wholeNumber(1, 1000), 10)
  .option("--seed <number>", "the same seed gives the same files", wholeNumber(0, 2 ** 31 - 1), 1)
  .option("--archetypes <count>", "patterns of topic strengths; 0 leaves ability alone (default: 3)", wholeNumber(0, 4))
  .option("--minutes <number>", "the time allowed (default: about one student in eight runs out)", positiveNumber)
  .option("--ability-outcome", "put each student's true ability in outcomes.csv")
  .action(async (options) => (await import("../simulated-files.ts")).writeSimulatedFiles(options));
