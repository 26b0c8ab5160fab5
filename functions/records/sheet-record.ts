/** The layout of an uploaded marks sheet's record. The file is not kept: only its marks as read, and their analysis. */
import type { BankItem } from "../../core/bank/item.ts";
import type { CohortAnalysis, GradeBoundaries } from "../../core/cohort/analysis.ts";
import { checkAnalysis } from "../../core/cohort/analysis-versions.ts";
import type { MarksSheet } from "../../core/cohort/sheet.ts";
import { type MarksSheetVersion1, upgradeSheetVersion1 } from "../../core/cohort/sheet-version-1.ts";
import type { SheetReading, SheetSettings, SheetSummary } from "../../protocol/cohorts.ts";
import { recordKind } from "../../store/records.ts";
import { idAsPath } from "./ids.ts";
import type { Tenant } from "./tenant.ts";

export interface SheetRecord
  extends Omit<SheetSummary, "students">,
    Pick<SheetSettings, "questionMap" | "earlierStudents"> {
  sheet: MarksSheet;
  reading?: SheetReading;
  /** Kept for the upload that replaces this one. */
  bank?: BankItem[];
  boundaries?: GradeBoundaries[];
  /** Another sheet's id. */
  earlier?: string;
  /** The `revisedAt` of that sheet, when the analysis was made. */
  earlierRevisedAt?: string;
  /** A hash of each row of that sheet that is in `earlierStudents`, as it was when it was paired. */
  pairedRows?: string[];
  model?: string;
  /** When its students' entries in the index were last all written, in milliseconds since 1970. */
  indexedAt?: number;
  /** Dropped by an erasure, and made again from the other rows when the sheet is next read. */
  analysis?: CohortAnalysis;
}

/**
 * Each erasure raises `erasures`, even where the sheet is not there yet. A write that was prepared before it then fails
 * its condition, and is prepared again without the student.
 */
export type StoredSheet = (SheetRecord | { sheet?: undefined }) & { erasures?: number };

export interface SheetAddress {
  /** The cohort's id. */
  cohort: string;
  id: string;
}

export const sheetRecords = recordKind<StoredSheet>("marks sheet", [
  (stored: { sheet: MarksSheetVersion1; analysis?: CohortAnalysis }) => ({
    ...stored,
    sheet: upgradeSheetVersion1(stored.sheet),
    analysis: stored.analysis && checkAnalysis(stored.analysis),
  }),
]);

export const sheetKey = (tenant: Tenant, { cohort, id }: SheetAddress): string =>
  `${tenant.folder("sheets")}${idAsPath(cohort)}/${id}`;

export function sheetAddressOf(key: string): SheetAddress {
  const [test, cohort, id] = key.split("/").slice(-3);
  return { cohort: `${test}-${cohort}`, id };
}

export async function findSheet(tenant: Tenant, address: SheetAddress): Promise<SheetRecord | undefined> {
  const stored = (await sheetRecords.read(tenant.store, sheetKey(tenant, address)))?.value;
  return stored?.sheet ? stored : undefined;
}

export const sheetsOf = (...records: (SheetRecord | undefined)[]): MarksSheet[] =>
  records.flatMap((record) => record?.sheet ?? []);
