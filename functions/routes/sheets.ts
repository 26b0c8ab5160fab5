import { parseTierBoundaries } from "../../core/cohort/boundaries.ts";
import type { SheetSettings } from "../../protocol/cohorts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { sheetUploadOptions } from "../../protocol/option-spellings.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { cohortPath } from "../../protocol/schemas/cohorts.ts";
import { pageQuery } from "../../protocol/schemas/common.ts";
import * as schemas from "../../protocol/schemas/sheets.ts";
import { keySegment } from "../../store/object-store.ts";
import { type Route, route } from "../http/route.ts";
import { testOf } from "../records/ids.ts";
import { exceedsBytes } from "../records/json-size.ts";
import { currentModel, noModel } from "../records/publications.ts";
import { sheetOfAttempts } from "../records/sheet-of-attempts.ts";
import type { SheetAddress, SheetRecord } from "../records/sheet-record.ts";
import {
  deleteSheet,
  existingSheet,
  listSheets,
  readSheet,
  reviseSheet,
  saveSheet,
  sheetTooLarge,
} from "../records/sheets.ts";
import type { Tenant } from "../records/tenant.ts";
import { openTest } from "../records/tests.ts";
import { workerTasks } from "../workers/sheets.ts";
import { reportPage, sheetPage } from "./sheet-answers.ts";
import { readSheetForm, readUpload } from "./sheet-upload.ts";

const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

const addressOf = ({ cohort, sheet }: { cohort: string; sheet: string }): SheetAddress => ({ cohort, id: sheet });

/** Every setting has its key, so that one which is left out takes the place of what was stored. */
async function asStored(
  tenant: Tenant,
  cohort: string,
  { title, boundaries, earlier, model, questionMap, earlierStudents }: SheetSettings,
): Promise<Pick<SheetRecord, keyof SheetSettings>> {
  if (exceedsBytes([questionMap, earlierStudents], LIMITS.sheetOptionBytes)) sheetTooLarge();
  return {
    title,
    boundaries: boundaries === undefined ? undefined : parseTierBoundaries(boundaries),
    earlier,
    model: model && (currentModel((await openTest(tenant, testOf(cohort))).bank.record) ?? noModel()),
    questionMap,
    earlierStudents,
  };
}

export const sheetRoutes: Route[] = [
  route({
    name: "uploadSheet",
    ...ROUTES.uploadSheet,
    spell: sheetUploadOptions,
    summary:
      "Upload a marks sheet, as CSV or xlsx, and get its analysis. A multipart form may have several files, a layout, a bank and options",
    allow: ["host", "cohort"],
    params: cohortPath,
    query: schemas.sheetQuery,
    accepts: "application/octet-stream",
    returns: schemas.sheetPage,
    async handle({ services: { runInWorker }, tenant, params: { cohort }, query, request }) {
      const { replaces } = query;
      const settings = await asStored(tenant, cohort, query);
      const replaced = replaces ? await existingSheet(tenant, { cohort, id: replaces }) : undefined;
      const upload = await readUpload(request, query, runInWorker, replaced);
      return sheetPage(await saveSheet(tenant, cohort, { ...settings, ...upload }, runInWorker, query));
    },
  }),
  route({
    name: "previewSheet",
    ...ROUTES.previewSheet,
    spell: sheetUploadOptions,
    summary: "Get the cells of the files of a marks sheet, and the layout that would be proposed. Nothing is kept",
    allow: ["host", "cohort"],
    params: cohortPath,
    query: schemas.sheetPreviewQuery,
    accepts: "application/octet-stream",
    returns: schemas.sheetPreviewPage,
    async handle({ services, query: { name, encoding, cursor = 0 }, request }) {
      const { files, fingerprint } = await readSheetForm(request, name);
      const page = await services.runInWorker(workerTasks.previewFiles, { files, encoding, cursor });
      return { ...(page ?? sheetTooLarge()), fingerprint };
    },
  }),
  route({
    name: "analyseAttempts",
    ...ROUTES.analyseAttempts,
    spell: sheetUploadOptions,
    summary: "Make a marks sheet of the cohort's attempts as they stand, and get its analysis",
    allow: ["host", "cohort"],
    params: cohortPath,
    json: schemas.attemptsSheetRequest,
    returns: schemas.sheetPage,
    async handle({ services: { runInWorker }, tenant, params: { cohort }, body }) {
      const { name = "attempts", blanks, attempt } = body;
      const settings = await asStored(tenant, cohort, body);
      const sheet = await sheetOfAttempts(tenant, cohort, body);
      const reading = { blanks, attempt, fromAttempts: true } as const;
      const record = {
        ...settings,
        id: keySegment(JSON.stringify([sheet, body])),
        name,
        sheet,
        reading,
        bank: undefined,
      };
      return sheetPage(await saveSheet(tenant, cohort, record, runInWorker, body));
    },
  }),
  route({
    name: "reviseSheet",
    ...ROUTES.reviseSheet,
    spell: sheetUploadOptions,
    summary: "Set a marks sheet's title, boundaries, earlier sheet and model, and get its new analysis",
    allow: ["host", "cohort"],
    params: schemas.sheetPath,
    json: schemas.sheetRevision,
    returns: schemas.sheetPage,
    async handle({ services, tenant, params, body }) {
      const settings = await asStored(tenant, params.cohort, body);
      return sheetPage(await reviseSheet(tenant, addressOf(params), settings, services.runInWorker, body.ifRevisedAt));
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
