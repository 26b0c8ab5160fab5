import { Command } from "commander";
import type { ModelCheck } from "../../core/check/result.ts";
import { InputError } from "../../core/errors.ts";
import { counted, formatList } from "../../core/text.ts";
import { addInputOptions, type InputOptions, readInputs } from "../inputs.ts";
import { printable } from "../printing.ts";

interface Flags extends InputOptions {
  json?: boolean;
}

export const checkCommand: Command = addInputOptions(
  new Command("check")
    .description("hold a model against new logs and marks, and name the items that have changed")
    .argument("<model>", "a bundle's folder"),
)
  .option("--json", "print JSON")
  .action(check);

async function check(folder: string, flags: Flags): Promise<void> {
  const [{ checkModel }, { modelItems }, { createScorer }, { openBundle }, { loadOnnxRuntime }] = await Promise.all([
    import("../../core/check/check-model.ts"),
    import("../../batch/scoring.ts"),
    import("../../core/scorer.ts"),
    import("../../runtime/bundle-folder.ts"),
    import("../../runtime/onnx.ts"),
  ]);
  const bundle = await openBundle(folder);
  if (!bundle.manifest.logs && !bundle.manifest.marks)
    throw new InputError("This model was trained with no marks or other outcomes, so it has no items to check.");
  const known = modelItems(bundle.manifest);
  const { attempts, bank } = await readInputs(flags, known);
  const scorer = await createScorer(bundle, await loadOnnxRuntime());
  const result = await checkModel(scorer, attempts, { bank }).finally(() => scorer.release());
  if (result.items.length === 0)
    throw new InputError(`The files hold no work on any of the model's items (${formatList(known, 4)}).`);
  console.log(flags.json ? JSON.stringify(result, null, 2) : printable(formatCheck(result)));
}

/** With fewer, even a leak to everyone is often missed. */
const ENOUGH_STUDENTS = 50;

function formatCheck({ students, items }: ModelCheck): string {
  const changed = items.filter((item) => item.changed);
  const thin = items.filter((item) => !item.changed && item.students < ENOUGH_STUDENTS).map(({ id }) => id);
  const verdict =
    changed.length === 0
      ? "No change was found."
      : `${changed.length} ${changed.length === 1 ? "has" : "have"} changed.`;
  return [
    `Checked ${counted(items.length, "item")} on ${counted(students, "student")}. ${verdict}`,
    ...changed.map(({ id, reasons }) => [id, ...reasons].join("\n  ")),
    ...(thin.length > 0
      ? [`Under ${ENOUGH_STUDENTS} students had ${formatList(thin)}, so a change there may not show.`]
      : []),
  ].join("\n\n");
}
