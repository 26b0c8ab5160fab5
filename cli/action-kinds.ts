/** The flags by which users say which of their actions are of which kind. `train`, `evaluate` and `study` share them. */
import type { Command } from "commander";
import type { ActionKinds } from "../core/actions.ts";

export interface ActionKindFlags {
  itemAction?: string[];
  toolAction?: string[];
  systemAction?: string[];
}

export function addActionKindOptions(command: Command): Command {
  return command
    .option("--item-action <names...>", "actions that are work on the item, where their names suggest otherwise")
    .option("--tool-action <names...>", "actions that use a support tool; graph also stands for graph:zoom")
    .option("--system-action <names...>", "actions that only handle the test player");
}

export const actionKindsOf = ({ itemAction, toolAction, systemAction }: ActionKindFlags): ActionKinds => ({
  item: itemAction,
  tool: toolAction,
  system: systemAction,
});
