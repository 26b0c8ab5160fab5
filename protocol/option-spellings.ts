/** How a caller of the API sets an option that a message advises. Advice that a route cannot take is left out. */
import type { OptionName, OptionSpelling } from "../core/messages/options.ts";

type Names = Partial<Record<OptionName, string>>;

const SHEET_PARAMETERS: Names = {
  blanks: "blanks",
  attempt: "attempt",
  encoding: "encoding",
  boundaries: "boundaries",
};
const SHEET_FORM_PARTS: Names = { layout: "layout", bank: "bank", sheets: "options", questionMap: "options" };

const JOB_FIELDS: Names = {
  logs: "logs",
  marks: "marks",
  encoding: "reading.encoding",
  item: "reading.item",
  tests: "reading.tests",
  timeUnit: "reading.timeUnit",
  studentColumn: "reading.columns.student",
  itemColumn: "reading.columns.item",
  actionColumn: "reading.columns.action",
  timeColumn: "reading.columns.time",
  attemptColumn: "reading.columns.attempt",
  optionColumn: "reading.columns.option",
  durationColumn: "reading.columns.duration",
  scoreColumn: "reading.columns.scores",
};

/** For the upload of a marks sheet: "the parameter blanks=zero". */
export const sheetUploadOptions: OptionSpelling = (option, value) => {
  if (SHEET_FORM_PARTS[option]) return `the form's ${SHEET_FORM_PARTS[option]} part`;
  return (
    SHEET_PARAMETERS[option] && `the parameter ${SHEET_PARAMETERS[option]}${value === undefined ? "" : `=${value}`}`
  );
};

/** For a batch job: `the field reading.timeUnit: "ms"`. */
export const jobOptions: OptionSpelling = (option, value) =>
  JOB_FIELDS[option] && `the field ${JOB_FIELDS[option]}${value === undefined ? "" : `: ${JSON.stringify(value)}`}`;
