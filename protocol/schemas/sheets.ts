import { z } from "zod";
import type { CohortAnalysis } from "../../core/cohort/analysis.ts";
import { listOf, name } from "../../core/field-schemas.ts";
import { byName, cohortId, idPattern, nextPage, pageQuery, timestamp } from "./common.ts";
import { marksLayout } from "./core-types.ts";
import { object, strictObject } from "./objects.ts";

const sheetId = z.string().regex(idPattern(1), "This is not a sheet's id");

export const sheetPath = object({ cohort: cohortId, sheet: sheetId });

const encoding = z.string().max(40).refine(isEncoding, "This is not the name of an encoding");

function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

const settings = {
  title: name.optional(),
  /** Grade boundaries, such as `9=45,8=40,7=34` or `Higher: A=80%,B=70%`. A semicolon goes between tiers. */
  boundaries: z.string().min(1).max(4000).optional().describe("Such as 9=45,8=40,7=34."),
  /** The id of an earlier sheet of the same cohort, to show what has changed since. */
  earlier: sheetId.optional().describe("An earlier sheet of this cohort, to compare with."),
  /** `current` scores students against the test's model, in place of one fitted to the sheet. */
  model: z.literal("current").optional().describe("Score against the test's model."),
};

const pairings = {
  /** The model's item for each question that goes by another id there. */
  questionMap: byName(name).optional(),
  /** The `student` in the earlier sheet, for each whom their id and name do not find there. */
  earlierStudents: byName(name).optional(),
};

const rules = {
  /** Whether an empty cell is a mark of 0. Left out, the reader judges from the sheet. */
  blanks: z.enum(["zero", "missing"]).optional(),
  /** Which finished attempt counts, where a student has several. The first by default. */
  attempt: z.enum(["first", "last", "best"]).optional(),
};

const condition = {
  /** The sheet's `revisedAt` as you last read it, or `never`. Where it has been changed since, the answer is 409. */
  ifRevisedAt: z.string().max(40).optional().describe("The revisedAt that this change is made to, or never."),
};

const listing = {
  ...condition,
  /** What the sheet is listed as. A `File` brings its own. */
  name: name.optional().describe("The file's name."),
  /** A sheet whose place this one takes. It keeps that id, so a sheet that is compared with it follows. */
  replaces: sheetId.optional().describe("A sheet whose place and id this one takes."),
};

const corrections = {
  /** The tabs to read. By default, every visible one that holds marks. */
  sheets: listOf(name, 100).optional(),
  /** Text to read in place of the file's, by address as in an issue: `{ H26: "2" }`. */
  cells: byName(z.string().max(500)).optional(),
  /** Where papers are joined: the `student` whom a row is, by the address in its issue. */
  joins: byName(name).optional(),
};

/** What can be changed without the file. One that is left out is unset. */
export const sheetSettings = strictObject({ ...settings, ...pairings });

export const sheetRevision = strictObject({ ...sheetSettings.shape, ...condition });

export const sheetQuery = object({
  ...listing,
  ...settings,
  ...rules,
  /** Of text files. UTF-8 by default. */
  encoding: encoding.optional().describe("Such as windows-1252 or utf-16."),
});

/** The `options` part of an upload's form. */
export const sheetFormOptions = strictObject({
  ...corrections,
  ...pairings,
  /** Uses the bank of the sheet that is replaced. */
  keepBank: z.boolean().optional(),
});

export const attemptsSheetRequest = strictObject({ ...listing, ...settings, ...pairings, ...rules });

export const sheetSummary = object({
  /** Made from the file's content and the options, so uploading it again changes nothing. */
  id: z.string(),
  /** The name of the uploaded file. */
  name: z.string(),
  /** The title that was asked for. */
  title: z.string().optional(),
  /** ISO 8601. */
  uploadedAt: timestamp,
  /** When it was last replaced, or its settings changed. */
  revisedAt: timestamp.optional(),
  students: z.int(),
});

export const sheetListQuery = object({ cursor: sheetId.optional() });
export const sheetList = object({ sheets: z.array(sheetSummary), next: nextPage });

export const sheetReading = object({
  ...rules,
  ...corrections,
  encoding: z.string().optional(),
  /** A hash of the files, as `previewSheet` gives it. Absent where the marks are those of the cohort's attempts. */
  fingerprint: z.string().optional(),
  /** Set where the marks are those of the cohort's attempts. */
  fromAttempts: z.literal(true).optional(),
  /** Set where the layout was given, and not proposed. */
  hasLayout: z.literal(true).optional(),
  hasBank: z.literal(true).optional(),
});

export const analysedSheet = object({
  ...sheetSummary.shape,
  /** What each tab, row and column was read as. To correct it, upload the file again with an edited copy. */
  layout: marksLayout.optional(),
  /** As `reviseSheet` takes them. */
  settings: sheetSettings,
  /** How the marks were read. Absent from a sheet that version 1 stored. */
  reading: sheetReading.optional(),
  // Only ever sent, so core's type is taken as it is.
  analysis: z.custom<CohortAnalysis>().meta({ type: "object", description: "The cohort's analysis." }),
});

/** A large analysis comes in pages, which differ only in `analysis.students`. */
export const sheetPage = object({ ...analysedSheet.shape, next: nextPage }).meta({ id: "AnalysedSheet" });

export const sheetPreviewQuery = object({ ...pageQuery.shape, name: listing.name, encoding: encoding.optional() });

export const sheetPreview = object({
  /** Tells whether these are the files that a sheet was read from. */
  fingerprint: z.string(),
  /** The reader's proposal, or the nearest to one. Every sheet has `tables`, which count once its role is `marks`. */
  layout: marksLayout,
  /** Each tab or text file, in the order of the layout's sheets. `prefix` starts the addresses of its cells. */
  grids: z.array(
    object({
      name: z.string(),
      prefix: z.string(),
      /** Without the empty ones. Long text is cut short. */
      rows: z.array(object({ number: z.int(), cells: z.array(z.string()) })),
    }),
  ),
});

/** Pages differ only in their rows. */
export const sheetPreviewPage = object({ ...sheetPreview.shape, next: nextPage });
