/** The options that `train` and `evaluate` share. */
import { type Command, Option } from "commander";
import { InputError } from "../core/errors.ts";
import type { StudyNetwork } from "../training/logs/networks.ts";
import type { TrainOptions } from "../training/train.ts";
import { type ActionKindFlags, actionKindsOf, addActionKindOptions } from "./action-kinds.ts";
import { wholeNumber } from "./arguments.ts";
import type { InputOptions } from "./inputs.ts";

export interface TrainingFlags extends StudyNetwork, ActionKindFlags {
  seed: number;
  threads?: number;
  ignoreAction?: string[];
  ignoreTimes?: boolean;
}

export function addTrainingOptions(command: Command): Command {
  return addActionKindOptions(command)
    .option("--seed <number>", "the same data and seed give the same model", wholeNumber(0, 2 ** 24), 1)
    .option("--threads <count>", "worker threads (default: one for each core)", wholeNumber(1, 256))
    .option("--ignore-action <names...>", "actions that no model may read; tool also stands for tool:hint")
    .option("--ignore-times", "read no times, so that no estimate depends on pace")
    .optionsGroup("One of the PISA study's networks, in place of the blend:")
    .addOption(new Option("--cell <cell>", "(default: lstm)").choices(["rnn", "gru", "lstm"]))
    .option("--layers <count>", "1 or 2 (default: 1)", wholeNumber(1, 2))
    .option("--units <count>", "(default: 20 for items, 50 for ability)", wholeNumber(1, 512))
    .option("--bidirectional", "read each log in both directions")
    .option("--no-expert", "leave the expert features out")
    .optionsGroup("Options:");
}

/** Logs may come alone, since pacing needs nothing else. */
export function checkHasInputs({ logs, outcomes, marks }: InputOptions): void {
  if (!logs && !outcomes && !marks) throw new InputError("Give --logs with --outcomes or --marks, or marks alone.");
}

export function trainOptionsOf({
  seed,
  threads,
  ignoreAction,
  ignoreTimes,
  cell,
  layers,
  units,
  bidirectional,
  expert,
  ...kinds
}: TrainingFlags): TrainOptions {
  const chosen = cell || layers || units || bidirectional || !expert;
  return {
    seed,
    threads,
    ignoreActions: ignoreAction,
    ignoreTimes,
    actionKinds: actionKindsOf(kinds),
    network: chosen ? { cell, layers, units, bidirectional, expert } : undefined,
  };
}
