import type { Column } from "../page/table.ts";

/** A column of figures that a bundle may not have. */
export type Measure<Row> = [
  heading: string,
  of: (row: Row) => number | null | undefined,
  text: (value: number) => string,
];

/** The columns of the measures that any row has. */
export function knownColumns<Row>(measures: readonly Measure<Row>[], rows: readonly Row[]): Column<Row>[] {
  return measures
    .filter(([, of]) => rows.some((row) => Number.isFinite(of(row))))
    .map(([heading, of, text]) => ({
      heading,
      cell: (row) => (Number.isFinite(of(row)) ? text(of(row) as number) : "–"),
      numeric: true,
    }));
}
