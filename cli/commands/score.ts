import { setFlagsFromString } from "node:v8";
import { Command, Option } from "commander";
import type { ResultFormat } from "../../batch/estimates-table.ts";
import type { BatchSummary } from "../../batch/score-files.ts";
import type { OnProgress } from "../../core/progress.ts";
import { DEVICES, type Device } from "../../runtime/onnx.ts";
import { positiveNumber, wholeNumber } from "../arguments.ts";
import { addInputOptions, type InputOptions, readOptionsOf } from "../inputs.ts";
import { note, withProgress } from "../printing.ts";
import { wordForCli } from "../wording.ts";

interface Options extends InputOptions {
  minutes?: number;
  format?: ResultFormat;
  out?: string;
  rejected?: string;
  device: Device;
  threads?: number;
  check: boolean;
}

export const scoreCommand: Command = addInputOptions(
  new Command("score")
    .description("estimate each attempt with a trained model")
    .argument("<model>", "a bundle's folder"),
)
  .option("--minutes <n>", "use nothing after this many minutes of each attempt", positiveNumber)
  .addOption(new Option("--format <format>", "default: csv, or jsonl if --out ends so").choices(["csv", "jsonl"]))
  .option("--out <file>", "where to write (default: standard output); a large run that is killed resumes")
  .option("--rejected <file>", "list rows that cannot be read here and score the rest, instead of stopping")
  .option("--no-check", "trust every item, without first looking for changed ones in a sample")
  .addOption(new Option("--device <device>", "where the model runs").choices(DEVICES).default("cpu"))
  .option(
    "--threads <n>",
    "workers for a large input (default: as its size, the cores and memory allow)",
    wholeNumber(1, 256),
  )
  .action(score);

async function score(folder: string, options: Options): Promise<void> {
  // The check keeps its sample for a while. V8 would learn from that to put every later event straight in the old heap.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // Little survives a young collection, so sharing one among threads costs more than it saves.
  setFlagsFromString("--no-parallel-scavenge");
  const [{ scoreFiles }, { openBundle }] = await Promise.all([
    import("../../batch/score-files.ts"),
    import("../../runtime/bundle-folder.ts"),
  ]);
  // Exiting, unlike dying of the signal, removes the temporary copies of students' rows.
  for (const [signal, code] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 })) {
    process.once(signal, () => process.exit(code));
  }
  const {
    logs,
    marks,
    outcomes,
    covariates,
    out = process.stdout,
    format,
    rejected,
    minutes,
    device,
    threads,
    check,
  } = options;
  const settings = { out, format, rejected, minutes, device, threads, check, reading: await readOptionsOf(options) };
  const bundle = await openBundle(folder);
  const run = (onProgress?: OnProgress): Promise<BatchSummary> =>
    scoreFiles(bundle, { logs, marks, outcomes, covariates }, { ...settings, onProgress });
  // A bar would be drawn over results that go to the same terminal.
  const summary = await (out === process.stdout && process.stdout.isTTY ? run() : withProgress(run));
  note(...summary.messages.map(wordForCli));
  if (summary.rejected > 0) note(`Rows that could not be read, listed in ${rejected}: ${summary.rejected}`);
}
