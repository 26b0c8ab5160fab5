import { Command, InvalidArgumentError } from "commander";
import { positiveNumber, wholeNumber } from "../arguments.ts";

const itemList = (text: string): string[] => text.split(",").map((item) => item.trim());

function shiftInSds(text: string): number {
  if (text.trim() !== "" && Math.abs(Number(text)) <= 5) return Number(text);
  throw new InvalidArgumentError("Give a number from -5 to 5.");
}

export const simulateCommand: Command = new Command("simulate")
  .description("write the logs and marks of a simulated maths test, with the truth behind them")
  .requiredOption("--out <folder>", "where to write the CSV files")
  .option("--students <count>", "how many sit the test", wholeNumber(1, 1_000_000), 500)
  .option("--items <count>", "how many items it has", wholeNumber(1, 100_000), 10)
  .option("--form <count>", "make the items a bank, and give each student this many", wholeNumber(1, 1000))
  .option("--adaptive", "one item at a time; with --form, each is chosen to suit the marks so far")
  .option("--family-size <count>", "make the items in families of this many variants", wholeNumber(1, 1000))
  .option("--seed <number>", "the same seed gives the same files", wholeNumber(0, 2 ** 31 - 1), 1)
  .option("--archetypes <count>", "patterns of topic strengths; 0 leaves ability alone (default: 3)", wholeNumber(0, 4))
  .option("--minutes <number>", "the time allowed (default: about one student in eight runs out)", positiveNumber)
  .option("--ability-outcome", "put each student's true ability in outcomes.csv")
  .option(
    "--first-student <index>",
    "start after this many, for a new cohort on the same items",
    wholeNumber(0, 1e9),
    0,
  )
  .option("--sitting <number>", "the same students again, with new forms and new luck", wholeNumber(1, 1000))
  .option("--ability-shift <sds>", "add this to everyone's ability: a stronger cohort, or growth", shiftInSds)
  .option("--time-factor <number>", "multiply the time that work takes: 1.25 is 25% slower", positiveNumber)
  .option("--reorder <items>", "move these items' options one place along, as in Q2,Q7", itemList)
  .option("--rekey <items>", "give the mark to another option of these items", itemList)
  .option("--rename <items>", "log these items' answers under new names", itemList)
  .option("--unlog <items>", "no longer log these items' answers", itemList)
  .option("--harden <items>", "make these items 1 SD harder", itemList)
  .option("--leak <items>", "half of the students know these items' answers", itemList)
  .option("--retire <items>", "give these items to nobody", itemList)
  .action(async (options) => (await import("../simulated-files.ts")).writeSimulatedFiles(options));
