import { sheetUploadOptions } from "../../protocol/option-spellings.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { cohortPath } from "../../protocol/schemas/cohorts.ts";
import { pageQuery } from "../../protocol/schemas/common.ts";
import * as schemas from "../../protocol/schemas/sheets.ts";
import { type Route, route } from "../http/route.ts";
import { testOf } from "../records/ids.ts";
import { currentModel, noModel } from "../records/publications.ts";
import type { SheetAddress } from "../records/sheet-record.ts";
import { deleteSheet, listSheets, readSheet, saveSheet } from "../records/sheets.ts";
import { openTest } from "../records/tests.ts";
import { workerTasks } from "../workers/sheets.ts";
import { reportPage, sheetPage } from "./sheet-answers.ts";
import { readUpload } from "./sheet-upload.ts";

const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

const addressOf = ({ cohort, sheet }: { cohort: string; sheet: string }): SheetAddress => ({ cohort, id: sheet });

export const sheetRoutes: Route[] = [
  route({
    name: "uploadSheet",
    ...ROUTES.uploadSheet,
    spell: sheetUploadOptions,
    summary: "Upload a marks sheet, as CSV or xlsx, and get its analysis. A multipart form may add a layout and a bank",
    allow: ["host", "cohort"],
    params: cohortPath,
    query: schemas.sheetQuery,
    accepts: "application/octet-stream",
    returns: schemas.sheetPage,
    async handle({ services: { runInWorker }, tenant, params: { cohort }, query, request }) {
      const model = query.model && (currentModel((await openTest(tenant, testOf(cohort))).bank.record) ?? noModel());
      const upload = await readUpload(request, query, runInWorker);
      return sheetPage(await saveSheet(tenant, cohort, { ...upload, model }, runInWorker));
    },
  }),
  route({
    name: "listSheets",
    ...ROUTES.listSheets,
    summary: "List a cohort's marks sheets, oldest first",
    allow: ["host", "cohort"],
    params: cohortPath,
    query: schemas.sheetListQuery,
    returns: schemas.sheetList,
    handle: ({ tenant, params, query }) => listSheets(tenant, params.cohort, query.cursor),
  }),
  route({
    name: "readSheet",
    ...ROUTES.readSheet,
    summary: "Read a marks sheet's analysis",
    allow: ["host", "cohort"],
    params: schemas.sheetPath,
    returns: schemas.sheetPage,
    query: pageQuery,
    handle: async ({ services, tenant, params, query }) =>
      sheetPage(await readSheet(tenant, addressOf(params), services.runInWorker), query.cursor),
  }),
  route({
    name: "readSheetReport",
    ...ROUTES.readSheetReport,
    summary: "Read a marks sheet's report as one HTML page",
    allow: ["host", "cohort"],
    params: schemas.sheetPath,
    query: pageQuery,
    returns: "text/html",
    headers: { "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:" },
    async handle({ services: { runInWorker }, tenant, params, query, request }) {
      const { analysis } = await readSheet(tenant, addressOf(params), runInWorker);
      const report = await runInWorker(workerTasks.drawReport, analysis);
      return reportPage(request, report, query.cursor);
    },
  }),
  route({
    name: "readSheetWorkbook",
    ...ROUTES.readSheetWorkbook,
    summary: "Read a marks sheet's results as an xlsx workbook",
    allow: ["host", "cohort"],
    params: schemas.sheetPath,
    returns: XLSX,
    async handle({ services: { runInWorker }, tenant, params }) {
      const { analysis } = await readSheet(tenant, addressOf(params), runInWorker);
      const workbook = await runInWorker(workerTasks.writeWorkbook, analysis);
      return new Response(workbook as BodyInit, { headers: { "Content-Type": XLSX } });
    },
  }),
  route({
    name: "deleteSheet",
    ...ROUTES.deleteSheet,
    summary: "Delete a marks sheet and its analysis",
    allow: ["host", "cohort"],
    params: schemas.sheetPath,
    handle: ({ tenant, params }) => deleteSheet(tenant, addressOf(params)),
  }),
];
