/** The spreadsheet reader, the analysis and the reports are imported when first needed, to keep a cold start short. */
import { hash } from "node:crypto";
import { z } from "zod";
import type { CohortAnalysis } from "../../core/cohort/analysis.ts";
import type { MarksSheet } from "../../core/cohort/sheet.ts";
import type { AnalysedSheet, SheetOptions, SheetSummary } from "../../core/wire/cohorts.ts";
import { LIMITS } from "../../core/wire/limits.ts";
import { ROUTES } from "../../core/wire/routes.ts";
import { readBody } from "../http/body.ts";
import { textResponse } from "../http/gzip.ts";
import { Refusal } from "../http/refusal.ts";
import { type Route, route } from "../http/route.ts";
import { idPattern, testOf } from "../records/ids.ts";
import { noModel, publications } from "../records/models.ts";
import { deleteSheet, listSheets, readSheet, saveSheet } from "../records/sheets.ts";
import { cohortId, name, timestamp } from "../schemas/common.ts";
import { keySegment } from "../store/object-store.ts";

const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

const sheetId = z.string().regex(idPattern(1), "This is not a sheet's id");
const cohortPath = z.object({ cohort: cohortId });
const sheetPath = cohortPath.extend({ sheet: sheetId });
const options: z.ZodType<SheetOptions> = z.object({
  name: name.optional().describe("The file's name."),
  title: name.optional(),
  boundaries: name.optional().describe("Such as 9=45,8=40,7=34."),
  blanks: z.enum(["zero", "missing"]).optional(),
  earlier: sheetId.optional().describe("An earlier sheet of this cohort, to compare with."),
  model: z.literal("current").optional().describe("Score against the test's model."),
});
const summary = z.object({
  id: z.string(),
  name: z.string(),
  uploadedAt: timestamp,
  students: z.int(),
}) satisfies z.ZodType<SheetSummary>;
const analysedSheet: z.ZodType<AnalysedSheet> = summary
  .extend({ analysis: z.custom<CohortAnalysis>().meta({ type: "object", description: "As `workings marks --json`." }) })
  .meta({ id: "AnalysedSheet" });

export const sheetRoutes: Route[] = [
  route({
    name: "uploadSheet",
    ...ROUTES.uploadSheet,
    summary: "Upload a marks sheet, as CSV or xlsx, and get its analysis",
    allow: ["host", "cohort"],
    params: cohortPath,
    query: options,
    accepts: "application/octet-stream",
    returns: analysedSheet,
    async handle({ tenant, params: { cohort }, query, request }) {
      const { name = "marks", title, blanks, earlier } = query;
      const content = await readBody(request);
      const [{ readMarks }, { parseBoundaries }] = await Promise.all([
        import("../../formats/marks/read.ts"),
        import("../../core/cohort/boundaries.ts"),
      ]);
      return saveSheet(tenant, cohort, {
        version: 1,
        id: keySegment(hash("sha256", content), JSON.stringify(query)),
        name,
        uploadedAt: new Date().toISOString(),
        sheet: withinLimits(await readMarks([{ name, content }], { blanks, maxBytes: LIMITS.sheetBytes })),
        title,
        boundaries: query.boundaries?.split(";").map((tier) => parseBoundaries(tier)),
        earlier,
        model: query.model && ((await publications(tenant, testOf(cohort))).at(-1)?.model ?? noModel()),
      });
    },
  }),
  route({
    name: "listSheets",
    ...ROUTES.listSheets,
    summary: "List a cohort's marks sheets, oldest first",
    allow: ["host", "cohort"],
    params: cohortPath,
    returns: z.object({ sheets: z.array(summary) }),
    handle: async ({ tenant, params }) => ({ sheets: await listSheets(tenant, params.cohort) }),
  }),
  route({
    name: "readSheet",
    ...ROUTES.readSheet,
    summary: "Read a marks sheet's analysis",
    allow: ["host", "cohort"],
    params: sheetPath,
    returns: analysedSheet,
    handle: ({ tenant, params }) => readSheet(tenant, params.cohort, params.sheet),
  }),
  route({
    name: "readSheetReport",
    ...ROUTES.readSheetReport,
    summary: "Read a marks sheet's report as one HTML page",
    allow: ["host", "cohort"],
    params: sheetPath,
    returns: "text/html",
    headers: { "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:" },
    async handle({ tenant, params, request }) {
      const { analysis } = await readSheet(tenant, params.cohort, params.sheet);
      const { cohortReport } = await import("../../reports/cohort/report.ts");
      return textResponse(request, cohortReport(analysis), { "Content-Type": "text/html; charset=utf-8" });
    },
  }),
  route({
    name: "readSheetWorkbook",
    ...ROUTES.readSheetWorkbook,
    summary: "Read a marks sheet's results as an xlsx workbook",
    allow: ["host", "cohort"],
    params: sheetPath,
    returns: XLSX,
    async handle({ tenant, params }) {
      const { analysis } = await readSheet(tenant, params.cohort, params.sheet);
      const { cohortWorkbook } = await import("../../reports/cohort/workbook.ts");
      const workbook = (await cohortWorkbook(analysis)) as Uint8Array<ArrayBuffer>;
      return new Response(workbook, { headers: { "Content-Type": XLSX } });
    },
  }),
  route({
    name: "deleteSheet",
    ...ROUTES.deleteSheet,
    summary: "Delete a marks sheet and its analysis",
    allow: ["host", "cohort"],
    params: sheetPath,
    handle: ({ tenant, params }) => deleteSheet(tenant, params.cohort, params.sheet),
  }),
];

function withinLimits(sheet: MarksSheet): MarksSheet {
  const students = sheet.students.length;
  if (students <= LIMITS.sheetStudents && students * sheet.questions.length <= LIMITS.sheetMarks) return sheet;
  throw new Refusal(
    "too-large",
    `An uploaded sheet may have ${LIMITS.sheetStudents} students and ${LIMITS.sheetMarks} marks. ` +
      "Analyse a larger one with `workings marks`, or score it as a batch job.",
  );
}
