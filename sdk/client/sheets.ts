import type * as Wire from "../../protocol/cohorts.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { allPages } from "./paged.ts";
import type { Transport } from "./transport.ts";

/** One file, or several that are the papers, tiers or classes of one exam. A `File` brings its own name. */
type SheetFiles = Blob | Uint8Array | string | readonly File[];

/** `cohort` is always the `id` that `openCohort` gave. */
export interface SheetCalls {
  /**
   * Reads a CSV or xlsx marks sheet, and keeps it with its analysis.
   *
   * @throws ApiError `invalid-request` that names the cause, with the nearest `layout` where that is what is in doubt.
   * @example
   * const { id, analysis, layout } = await client.uploadSheet(cohort, file, { boundaries: "9=45,8=40,7=34" });
   * await client.uploadSheet(cohort, file, { replaces: id, cells: { H26: "2" } });
   */
  uploadSheet(cohort: string, files: SheetFiles, options?: Wire.SheetOptions): Promise<Wire.AnalysedSheet>;
  /** The files' cells and a layout for them, to show and correct. Nothing is kept. */
  previewSheet(
    cohort: string,
    files: SheetFiles,
    options?: Pick<Wire.SheetOptions, "name" | "encoding">,
  ): Promise<Wire.SheetPreview>;
  /** Keeps the marks of the cohort's attempts, as they stand, as a sheet with its analysis. */
  analyseAttempts(cohort: string, options?: Wire.AttemptsSheetRequest): Promise<Wire.AnalysedSheet>;
  /** Analyses a sheet again, with these settings in place of all that it had. */
  reviseSheet(cohort: string, sheet: string, settings: Wire.SheetRevision): Promise<Wire.AnalysedSheet>;
  /** Oldest first. */
  listSheets(cohort: string): Promise<Wire.SheetSummary[]>;
  readSheet(cohort: string, sheet: string): Promise<Wire.AnalysedSheet>;
  /** A whole HTML page. */
  readSheetReport(cohort: string, sheet: string): Promise<string>;
  /** An xlsx file. */
  readSheetWorkbook(cohort: string, sheet: string): Promise<Blob>;
  deleteSheet(cohort: string, sheet: string): Promise<void>;
}

export function sheetCalls({ send, json, pages }: Transport): SheetCalls {
  const wholeSheet = async (cohort: string, sheet: string, first?: Wire.SheetPage): Promise<Wire.AnalysedSheet> => {
    const read = (cursor?: string): Promise<Wire.SheetPage> =>
      json(ROUTES.readSheet, { path: { cohort, sheet }, query: { cursor } });
    const all = await allPages(read, ({ students }) => students, first);
    const last = all[all.length - 1];
    return { ...last, analysis: { ...last.analysis, students: all.flatMap(({ analysis }) => analysis.students) } };
  };
  const andTheRest = (cohort: string) => (first: Wire.SheetPage) => wholeSheet(cohort, first.id, first);
  return {
    uploadSheet(cohort, files, options = {}) {
      const { layout, bank, sheets, cells, joins, questionMap, earlierStudents, keepBank, ...query } = options;
      const others = JSON.stringify({ sheets, cells, joins, questionMap, earlierStudents, keepBank });
      const parts = { bank, layout: layout && JSON.stringify(layout), options: others === "{}" ? undefined : others };
      const call = { path: { cohort }, ...withFiles(files, query, parts) };
      return json<Wire.SheetPage>(ROUTES.uploadSheet, call).then(andTheRest(cohort));
    },
    async previewSheet(cohort, files, options) {
      const read = (cursor?: string): Promise<Wire.SheetPreviewPage> =>
        json(ROUTES.previewSheet, { path: { cohort }, ...withFiles(files, { ...options, cursor }) });
      const all = await allPages(read);
      const { fingerprint, layout, grids } = all[0];
      const rowsOf = (index: number) => all.flatMap((page) => page.grids[index].rows);
      return { fingerprint, layout, grids: grids.map((grid, index) => ({ ...grid, rows: rowsOf(index) })) };
    },
    analyseAttempts: (cohort, options = {}) =>
      json<Wire.SheetPage>(ROUTES.analyseAttempts, { path: { cohort }, json: options }).then(andTheRest(cohort)),
    reviseSheet: (cohort, sheet, settings) =>
      json<Wire.SheetPage>(ROUTES.reviseSheet, { path: { cohort, sheet }, json: settings }).then(andTheRest(cohort)),
    async listSheets(cohort) {
      const read = (cursor?: string): Promise<Wire.SheetList> =>
        json(ROUTES.listSheets, { path: { cohort }, query: { cursor } });
      const all = await allPages(read);
      return all.flatMap(({ sheets }) => sheets).sort((a, b) => a.uploadedAt.localeCompare(b.uploadedAt));
    },
    readSheet: (cohort, sheet) => wholeSheet(cohort, sheet),
    async readSheetReport(cohort, sheet) {
      const parts: BlobPart[] = [];
      for await (const part of pages(ROUTES.readSheetReport, { path: { cohort, sheet } })) parts.push(part);
      return new Blob(parts).text();
    },
    readSheetWorkbook: async (cohort, sheet) =>
      (await send(ROUTES.readSheetWorkbook, { path: { cohort, sheet } })).blob(),
    deleteSheet: async (cohort, sheet) => void (await send(ROUTES.deleteSheet, { path: { cohort, sheet } })),
  };
}

type Content = Blob | Uint8Array | string;

/** A file that goes alone is the body. Anything more makes a form. */
function withFiles(
  files: SheetFiles,
  query: object,
  parts: Record<string, Content | undefined> = {},
): { query: object; body: Content | FormData } {
  const given = Object.entries(parts).filter(([, content]) => content !== undefined);
  const named = { name: files instanceof File ? files.name : undefined, ...query };
  if (!Array.isArray(files) && given.length === 0) return { query: named, body: files as Content };
  const body = new FormData();
  for (const file of [files].flat())
    body.append("file", file instanceof File ? file : new File([file as BlobPart], "marks"));
  for (const [name, content] of given) body.append(name, new Blob([content as BlobPart]));
  return { query: named, body };
}
