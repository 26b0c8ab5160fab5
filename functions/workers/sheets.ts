/** The slow work on a marks sheet. Each part imports its code when it runs, to keep a cold start short. */
import { max } from "d3-array";
import type { CohortOptions } from "../../analysis/analyse.ts";
import type { BankItem } from "../../core/bank/item.ts";
import type { CohortAnalysis } from "../../core/cohort/analysis.ts";
import { LayoutError } from "../../core/cohort/layout.ts";
import type { MarksSheet } from "../../core/cohort/sheet.ts";
import type { MarksOptions } from "../../formats/marks/read.ts";
import type { SheetPreviewPage } from "../../protocol/cohorts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { defineWorkerTasks } from "../../runtime/worker-tasks.ts";
import { exceedsBytes, firstWithin, jsonBytes } from "../records/json-size.ts";

export const workerTasks = defineWorkerTasks(import.meta.url, {
  readSheetFiles,
  previewFiles,
  readBankFile,
  analyse,
  drawReport,
  writeWorkbook,
});

export interface UploadedFile {
  name: string;
  content: Uint8Array;
}

type SheetUpload = MarksOptions & { files: UploadedFile[] };

const LONGEST_PREVIEW_CELL = 500;

/** Several files share the limit on what one may unpack to, though each may be as large as an upload. */
const maxBytesOf = ({ length }: UploadedFile[]): number =>
  Math.max(LIMITS.bodyBytes, Math.floor(LIMITS.sheetBytes / length));

/** Undefined for a sheet that is past the limits. A doubtful layout comes back as data, since errors lose their fields. */
async function readSheetFiles({
  files,
  ...options
}: SheetUpload): Promise<MarksSheet | Pick<LayoutError, "reason" | "layout"> | undefined> {
  const { readMarks } = await import("../../formats/marks/read.ts");
  try {
    const sheet = await readMarks(files, { ...options, maxBytes: maxBytesOf(files) });
    const students = sheet.students.length;
    if (students > LIMITS.sheetStudents || students * sheet.questions.length > LIMITS.sheetMarks) return undefined;
    return exceedsBytes([sheet, options.bank], LIMITS.storedSheetBytes) ? undefined : sheet;
  } catch (error) {
    if (error instanceof LayoutError) return { reason: error.reason, layout: error.layout };
    throw error;
  }
}

/** Everything but the rows, and as many of those as fit, from row `cursor` of all the files on. Undefined past the limits. */
async function previewFiles({
  files,
  encoding,
  cursor,
}: SheetUpload & { cursor: number }): Promise<Omit<SheetPreviewPage, "fingerprint"> | undefined> {
  const { previewMarks } = await import("../../formats/marks/preview.ts");
  const { layout, grids } = await previewMarks(files, { encoding, maxBytes: maxBytesOf(files) });
  const all = grids.flatMap(({ rows }) => rows);
  for (const row of all) row.cells = row.cells.map((text) => text.slice(0, LONGEST_PREVIEW_CELL));
  if (exceedsBytes(all, LIMITS.storedSheetBytes) || exceedsBytes(layout, LIMITS.pageBytes)) return undefined;
  const shown = new Set(firstWithin(all.slice(cursor), LIMITS.pageBytes - jsonBytes(layout)));
  const end = cursor + shown.size;
  return {
    layout,
    grids: grids.map((grid) => ({ ...grid, rows: grid.rows.filter((row) => shown.has(row)) })),
    next: end < all.length ? `${end}` : undefined,
  };
}

async function readBankFile({ content, encoding }: { content: Uint8Array; encoding?: string }): Promise<BankItem[]> {
  const { readBank } = await import("../../formats/marks/bank.ts");
  return readBank({ name: "The bank", content }, { encoding, maxBytes: LIMITS.sheetBytes });
}

type AnalysisInput = Omit<CohortOptions, "onProgress"> & { sheet: MarksSheet };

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
