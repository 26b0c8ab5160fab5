/** The work of `workings study`. */
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../core/errors.ts";
import type { LevelResult, PacingResult, StudyFigures } from "../core/study.ts";
import { decimal, formatNumber } from "../core/text.ts";
import { studyReport } from "../reports/study/report.ts";
import {
  configurationName,
  enoughStudentsFinding,
  FIGURE_LABELS,
  figureNames,
  pacingLabelNote,
  pacingRows,
} from "../reports/study/wording.ts";
import { runStudy, type StudyOptions } from "../training/study/study.ts";
import { type ActionKindFlags, actionKindsOf } from "./action-kinds.ts";
import { type InputOptions, readInputs } from "./inputs.ts";
import { formatTable, note, withProgress } from "./printing.ts";

interface StudyFlags
  extends InputOptions,
    ActionKindFlags,
    Pick<StudyOptions, "level" | "minutes" | "layers" | "optimiser" | "seed" | "threads"> {
  out: string;
  cell?: StudyOptions["cells"];
  json?: boolean;
}

export async function writeStudy(flags: StudyFlags): Promise<void> {
  const { out, level, minutes, cell: cells, layers, optimiser, seed, threads } = flags;
  if (!flags.logs) throw new InputError("Give --logs, with --outcomes or --marks for more than pacing.");
  const { attempts, items } = await readInputs(flags);
  await mkdir(out, { recursive: true });
  const [journal, data, report] = ["fits.jsonl", "study.json", "report.html"].map((name) => join(out, name));
  const study = await withProgress((onProgress) =>
    runStudy(attempts, {
      items,
      level,
      minutes,
      actionKinds: actionKindsOf(flags),
      cells,
      layers,
      optimiser,
      seed,
      threads,
      journal,
      onProgress,
    }),
  );
  const json = JSON.stringify(study, null, 2);
  await writeFile(data, `${json}\n`);
  await writeFile(report, studyReport(study));
  const summaries = [
    study.test && summary("Ability", study.test),
    study.item && summary("Items (mean)", study.item),
    study.pacing && pacingSummary(study.pacing),
  ];
  console.log(flags.json ? json : summaries.filter(Boolean).join("\n\n"));
  note(`Wrote ${report} and ${data}.`);
}

const cells = (figures: StudyFigures): string[] => Object.values(figures).map(({ mean }) => decimal(mean, 3));

function summary(subject: string, level: LevelResult): string {
  const names = figureNames(level);
  const rows = [
    [subject, ...names.map((name) => FIGURE_LABELS[name]), "Parameters", "Epochs", "Seconds a fit"],
    ...level.configurations.map((result) => [
      configurationName(result),
      ...cells(result.figures),
      formatNumber(result.parameters ?? 0),
      decimal(result.epochs, 0),
      decimal(result.seconds),
    ]),
    ["Linear baseline", ...cells(level.linear)],
  ];
  return `${formatTable(rows)}\n${enoughStudentsFinding(level)}`;
}

function pacingSummary(pacing: PacingResult): string {
  const header = ["Pacing", ...figureNames(pacing.horizons[0]).map((name) => FIGURE_LABELS[name])];
  const rows = pacingRows(pacing).map(({ name, figures }) => [name, ...cells(figures)]);
  return `${formatTable([header, ...rows])}\n${pacingLabelNote(pacing)}`;
}
