import writeXlsxFile from "write-excel-file/universal";
import { readMarks } from "../../../formats/marks/read.ts";

/** A CSV file from lines of an indented template. */
export const csv = (text, name = "mock.csv") => ({
  name,
  content: Buffer.from(text.replace(/^\n/, "").replace(/^ +/gm, "")),
});

export const read = (text, options) => readMarks([csv(text)], options);

/** A workbook from rows of cells by sheet name. */
export async function workbook(sheets) {
  const blob = await writeXlsxFile(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }))).toBlob();
  return { name: "mock.xlsx", content: new Uint8Array(await blob.arrayBuffer()) };
}

export const totals = ({ students }) => Object.fromEntries(students.map(({ student, total }) => [student, total]));
export const marks = ({ students }) => Object.fromEntries(students.map(({ student, marks }) => [student, marks]));
export const maxima = ({ questions }) => questions.map(({ id, max }) => `${id}/${max}`).join(" ");
export const cells = ({ issues }) => issues.map(({ cell }) => cell);
