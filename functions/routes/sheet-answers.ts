/** A sheet's analysis and its report can each be more than Lambda may return, and then come in pages. */
import { formatBoundaries } from "../../core/cohort/boundaries.ts";
import { rewordAnalysis } from "../../core/cohort/wording.ts";
import type { SheetPage } from "../../protocol/cohorts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { sheetUploadOptions } from "../../protocol/option-spellings.ts";
import { textResponse } from "../http/gzip.ts";
import { pageResponse } from "../http/page.ts";
import { firstWithin, jsonBytes } from "../records/json-size.ts";
import { type AnalysedRecord, summaryOf } from "../records/sheets.ts";

const HTML = "text/html; charset=utf-8";
/** For the cursor, and the key that it goes under. */
const SPARE_BYTES = 100;

/** Everything but the students, and as many of them as fit, from `cursor` on. */
export function sheetPage(record: AnalysedRecord, cursor = 0): SheetPage {
  const analysis = rewordAnalysis(record.analysis, sheetUploadOptions);
  const { title, earlier, questionMap, earlierStudents, reading, sheet } = record;
  const boundaries = record.boundaries?.map(formatBoundaries).join(";");
  const model = record.model ? ("current" as const) : undefined;
  const settings = { title, boundaries, earlier, model, questionMap, earlierStudents };
  const rest = {
    ...summaryOf(record),
    layout: sheet.layout,
    settings,
    reading,
    analysis: { ...analysis, students: [] },
  };
  const students = firstWithin(analysis.students.slice(cursor), LIMITS.answerBytes - jsonBytes(rest) - SPARE_BYTES);
  const end = cursor + students.length;
  return { ...rest, analysis: { ...analysis, students }, next: end < analysis.students.length ? `${end}` : undefined };
}

/** The whole report where it fits, gzipped if the caller takes that, and otherwise page number `cursor` of its bytes. */
export async function reportPage(request: Request, report: string, cursor: number): Promise<Response> {
  if (cursor === 0) {
    const whole = await textResponse(request, report, { "Content-Type": HTML });
    const body = await whole.arrayBuffer();
    if (body.byteLength <= LIMITS.answerBytes) return new Response(body, whole);
  }
  const bytes = Buffer.from(report);
  const end = (cursor + 1) * LIMITS.answerBytes;
  return pageResponse(
    bytes.subarray(end - LIMITS.answerBytes, end),
    HTML,
    end < bytes.length ? `${cursor + 1}` : undefined,
  );
}
