import { Command } from "commander";
import { InputError } from "../../core/errors.ts";
import { wholeNumber } from "../arguments.ts";
import { addInputOptions, type InputOptions, readInputs } from "../inputs.ts";
import { withProgress } from "../printing.ts";

interface Flags extends InputOptions {
  target?: string;
  student?: string;
  sample: number;
  json?: boolean;
}

export const explainCommand: Command = addInputOptions(
  new Command("explain")
    .description("show which actions and features an estimate rests on")
    .argument("<model>", "a bundle's folder"),
  { outcomes: false },
)
  .option("--target <name>", "ability, pacing or an item (default: the first of these that the model has)")
  .option("--student <id>", "explain this student alone")
  .option("--sample <count>", "how many attempts the overall figures are drawn from", wholeNumber(1, 100_000), 100)
  .option("--json", "print JSON, with every student's attributions")
  .action(async (folder: string, flags: Flags) => {
    if (!flags.logs) throw new InputError("Give the logs to explain with --logs.");
    const [{ openBundle }, { explain }, { explanationText }] = await Promise.all([
      import("../../runtime/bundle-folder.ts"),
      import("../../training/explain/explain.ts"),
      import("../explanation.ts"),
    ]);
    const bundle = await openBundle(folder);
    const { attempts } = await readInputs(
      flags,
      bundle.manifest.logs?.layout.items.map(({ id }) => id),
    );
    const chosen = attempts.filter(({ student }) => student === (flags.student ?? student));
    if (chosen.length === 0 && flags.student) throw new InputError(`The logs have no student ${flags.student}.`);
    const name = flags.target;
    const target = name === undefined || name === "ability" || name === "pacing" ? name : { item: name };
    const explanation = await withProgress((onProgress) =>
      explain(bundle, chosen, { target, sample: flags.sample, onProgress }),
    );
    console.log(flags.json ? JSON.stringify(explanation, null, 2) : explanationText(explanation));
  });
