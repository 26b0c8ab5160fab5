/** Each command file declares its options and imports its work only when run, so that `--help` starts at once. */
import { createRequire } from "node:module";
import { Command } from "commander";
import { isInputError } from "../core/errors.ts";
import { keepRepeatedFlags } from "./arguments.ts";
import { checkCommand } from "./commands/check.ts";
import { evaluateCommand } from "./commands/evaluate.ts";
import { explainCommand } from "./commands/explain.ts";
import { exportCommand } from "./commands/export.ts";
import { inspectCommand } from "./commands/inspect.ts";
import { marksCommand } from "./commands/marks.ts";
import { publishCommand } from "./commands/publish.ts";
import { retrainCommand } from "./commands/retrain.ts";
import { scoreCommand } from "./commands/score.ts";
import { serveCommand } from "./commands/serve.ts";
import { simulateCommand } from "./commands/simulate.ts";
import { studyCommand } from "./commands/study.ts";
import { trainCommand } from "./commands/train.ts";
import { note } from "./printing.ts";
import { noteSlowRuntime } from "./runtime-note.ts";
import { wordForCli } from "./wording.ts";

const { version, description } = createRequire(import.meta.url)("workings/package.json");
const program = new Command("workings").description(description).version(version).hook("preAction", noteSlowRuntime);
for (const command of [
  trainCommand,
  scoreCommand,
  checkCommand,
  evaluateCommand,
  marksCommand,
  studyCommand,
  explainCommand,
  inspectCommand,
  simulateCommand,
  serveCommand,
  publishCommand,
  retrainCommand,
  exportCommand,
]) {
  program.addCommand(command.showHelpAfterError(`Run "workings ${command.name()} --help" for its options.`));
}

// A reader such as `head` may close the pipe before the last line.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

try {
  await keepRepeatedFlags(program).parseAsync();
} catch (error) {
  const fromTheSystem = error instanceof Error && "syscall" in error;
  if (!isInputError(error) && !fromTheSystem) throw error;
  note(`workings: ${isInputError(error) ? wordForCli(error.reason) : error.message}`);
  process.exitCode = 1;
}
