import type { Cell, Sheet } from "write-excel-file/universal";
import type { CohortAnalysis } from "../../core/cohort/analysis.ts";
import { clamp } from "../../core/maths.ts";
import { cohortTables, type DataTable, type Field } from "./tables.ts";

const WIDTH_SAMPLE = 200;

/** The analysis as an .xlsx file. Text is stored as text, so a name that starts with `=` is never a formula. */
export async function cohortWorkbook(analysis: CohortAnalysis): Promise<Uint8Array> {
  const { default: writeXlsxFile } = await import("write-excel-file/universal");
  const blob = await writeXlsxFile(cohortTables(analysis).map(sheetOf)).toBlob();
  return new Uint8Array(await blob.arrayBuffer());
}

function sheetOf({ name, fields }: DataTable): Sheet<Blob> {
  const header = fields.map(
    ({ heading }): Cell => ({ value: heading, fontWeight: "bold", backgroundColor: "#e9edf1" }),
  );
  const rows = fields[0].values.map((_, row) =>
    fields.map(({ values, isShare }): Cell => {
      const value = values[row];
      return isShare && typeof value === "number" ? { value, format: "0%" } : value;
    }),
  );
  return {
    sheet: name,
    data: [header, ...rows],
    columns: fields.map((field) => ({ width: widthOf(field) })),
    stickyRowsCount: 1,
    stickyColumnsCount: 1,
  };
}

/** In characters. */
function widthOf({ heading, values, isShare }: Field): number {
  const lengths = values.slice(0, WIDTH_SAMPLE).map((value) => (isShare ? 4 : String(value ?? "").length));
  return clamp(Math.max(heading.length, ...lengths) + 2, 6, 90);
}
