/** The slow work on a marks sheet. Each part imports its code when it runs, to keep a cold start short. */
import { max } from "d3-array";
import type { BankItem } from "../../core/bank/item.ts";
import type { Bundle } from "../../core/bundle.ts";
import type { CohortAnalysis, GradeBoundaries } from "../../core/cohort/analysis.ts";
import { LayoutError } from "../../core/cohort/layout.ts";
import type { MarksSheet } from "../../core/cohort/sheet.ts";
import type { SheetOptions } from "../../protocol/cohorts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { defineWorkerTasks } from "../../runtime/worker-tasks.ts";
import { exceedsBytes, jsonBytes } from "../records/json-size.ts";

export const workerTasks = defineWorkerTasks(import.meta.url, {
  readSheetFile,
  readBankFile,
  analyse,
  drawReport,
  writeWorkbook,
});

interface SheetUpload extends Pick<SheetOptions, "blanks" | "layout"> {
  name: string;
  content: Uint8Array;
  bank?: Uint8Array;
}

/** Undefined for a sheet that is past the limits. A doubtful layout comes back as data, since errors lose their fields. */
async function readSheetFile({
  blanks,
  layout,
  bank,
  ...file
}: SheetUpload): Promise<MarksSheet | Pick<LayoutError, "reason" | "layout"> | undefined> {
  const { readMarks } = await import("../../formats/marks/read.ts");
  const maxBytes = LIMITS.sheetBytes;
  const items = bank && (await readBankFile(bank));
  try {
    const sheet = await readMarks([file], { blanks, layout, bank: items, maxBytes });
    const students = sheet.students.length;
    if (students > LIMITS.sheetStudents || students * sheet.questions.length > LIMITS.sheetMarks) return undefined;
    return exceedsBytes(sheet, LIMITS.storedSheetBytes) ? undefined : sheet;
  } catch (error) {
    if (error instanceof LayoutError) return { reason: error.reason, layout: error.layout };
    throw error;
  }
}

async function readBankFile(content: Uint8Array): Promise<BankItem[]> {
  const { readBank } = await import("../../formats/marks/bank.ts");
  return readBank({ name: "The bank", content }, { maxBytes: LIMITS.sheetBytes });
}

interface AnalysisInput {
  sheet: MarksSheet;
  title?: string;
  boundaries?: GradeBoundaries[];
  earlier?: MarksSheet;
  bundle?: Bundle;
}

/** Undefined where the analysis is past the limits. What is not about one student goes on each of its pages. */
async function analyse({ sheet, ...options }: AnalysisInput): Promise<CohortAnalysis | undefined> {
  const [{ analyseCohort }, { loadOnnxRuntime }] = await Promise.all([
    import("../../analysis/analyse.ts"),
    import("../../runtime/onnx.ts"),
  ]);
  const analysis = await analyseCohort(sheet, await loadOnnxRuntime(), options);
  if (exceedsBytes(analysis, LIMITS.storedSheetBytes)) return undefined;
  const largestStudent = max(analysis.students, jsonBytes) ?? 0;
  const onEachPage = [{ ...analysis, students: [] }, sheet.layout];
  return exceedsBytes(onEachPage, LIMITS.pageBytes - largestStudent) ? undefined : analysis;
}

async function drawReport(analysis: CohortAnalysis): Promise<string> {
  return (await import("../../reports/cohort/report.ts")).cohortReport(analysis);
}

async function writeWorkbook(analysis: CohortAnalysis): Promise<Uint8Array> {
  return (await import("../../reports/cohort/workbook.ts")).cohortWorkbook(analysis);
}
