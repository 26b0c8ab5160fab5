/** What a teacher's dashboard reads: one class on one test. Fields are in the schemas. */
import type { z } from "zod";
import type { MarksLayout } from "../core/cohort/layout.ts";
import type { Flag } from "../core/flags/flag.ts";
import type * as cohorts from "./schemas/cohorts.ts";
import type * as sheets from "./schemas/sheets.ts";

/** What a teacher's token may do besides reading its cohort and keeping its marks sheets. */
export type CohortGrant = z.infer<typeof cohorts.cohortGrant>;
export type OpenCohortRequest = z.infer<typeof cohorts.openCohortRequest>;
/** An attempt as the server lists it. */
export type CohortRow = z.infer<typeof cohorts.cohortRow>;
export type CohortItem = z.infer<typeof cohorts.cohortItem>;
export type CohortPage = z.infer<typeof cohorts.cohortPage>;
export type SheetQuery = z.infer<typeof sheets.sheetQuery>;
export type SheetSettings = z.infer<typeof sheets.sheetSettings>;
export type SheetRevision = z.infer<typeof sheets.sheetRevision>;
export type SheetReading = z.infer<typeof sheets.sheetReading>;
export type AttemptsSheetRequest = z.infer<typeof sheets.attemptsSheetRequest>;
export type SheetPreview = z.infer<typeof sheets.sheetPreview>;
export type SheetPreviewPage = z.infer<typeof sheets.sheetPreviewPage>;
export type SheetList = z.infer<typeof sheets.sheetList>;
export type SheetPage = z.infer<typeof sheets.sheetPage>;
export type SheetSummary = z.infer<typeof sheets.sheetSummary>;
export type AnalysedSheet = z.infer<typeof sheets.analysedSheet>;

/** A row as the client gives it, brought up to the moment by the server's clock. */
export interface CohortAttempt extends CohortRow {
  /** Most pressing first. */
  flags: Flag[];
  /** Since its last event. Absent until it has one. */
  quietSeconds?: number;
}

export interface SheetOptions extends SheetQuery, z.infer<typeof sheets.sheetFormOptions> {
  /** The `layout` that an upload or its refusal gave, corrected. The file is read by it, and none is proposed. */
  layout?: MarksLayout;
  /** A CSV or xlsx table of `item`, with any of `max`, `topic`, `key` and `options`. It overrides the sheet. */
  bank?: Blob | Uint8Array | string;
}
