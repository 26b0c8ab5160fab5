/**
 * The analysis as an .xlsx file (ECMA-376). Rows are compressed as they are written, because a library that builds each
 * sheet in memory needs gigabytes for a national cohort.
 */
import { strToU8, Zip, ZipDeflate } from "fflate";
import { columnLetters } from "../../core/cohort/addresses.ts";
import type { CohortAnalysis } from "../../core/cohort/analysis.ts";
import { InputError } from "../../core/errors.ts";
import { clamp } from "../../core/maths.ts";
import { html } from "../page/html.ts";
import { analysisToShow, type ReportOptions } from "./options.ts";
import { cohortTables, type DataColumn, type DataTable, type DataValue } from "./tables.ts";
import { REPORT_WORDING } from "./wording.ts";

const EXCEL_ROWS = 1_048_576;
const EXCEL_TEXT_LENGTH = 32_767;
/** 31, less room for a number. */
const EXCEL_TAB_LENGTH = 28;
const ROWS_PER_CHUNK = 256;
const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `${SCHEMAS}/spreadsheetml/2006/main`;
const RELATION = `${SCHEMAS}/officeDocument/2006/relationships`;
const CONTENT = "application/vnd.openxmlformats-officedocument.spreadsheetml";

/** Indexes into `cellXfs`. Number format 9 is the built-in `0%`. */
const PLAIN = "";
const HEADING = ' s="1"';
const SHARE = ' s="2"';
const format = (number: number, font: number): string =>
  `<xf numFmtId="${number}" fontId="${font}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`;
const STYLES = `<styleSheet xmlns="${MAIN}">
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="3">${format(0, 0)}${format(0, 1)}${format(9, 0)}</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`;

/**
 * The analysis as the bytes of an .xlsx workbook, with a sheet for each kind of finding. Text is stored as text, so a
 * name that starts with `=` is never a formula.
 *
 * @throws InputError where one of `options.classes` is not in the analysis, or a sheet would pass Excel's last row.
 * @example
 * await writeFile("mock.xlsx", await cohortWorkbook(analysis));
 */
export async function cohortWorkbook(analysis: CohortAnalysis, options: ReportOptions = {}): Promise<Uint8Array> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk as Uint8Array<ArrayBuffer>);
  });
  for (const [path, xml] of partsOf(
    cohortTables(analysisToShow(analysis, options), { ...REPORT_WORDING, ...options.wording }),
  )) {
    const part = new ZipDeflate(path, { level: 1 });
    zip.add(part);
    part.push(strToU8(DECLARATION));
    for (const text of xml) part.push(strToU8(text));
    part.push(new Uint8Array(0), true);
  }
  zip.end();
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

function partsOf(tables: DataTable[]): [string, Iterable<string>][] {
  const sheets = tables.map((table, index) => ({ table, number: index + 1, path: `worksheets/sheet${index + 1}.xml` }));
  const each = (xml: (sheet: (typeof sheets)[0]) => string): string => sheets.map(xml).join("");
  const type = (path: string, kind: string): string =>
    `<Override PartName="/xl/${path}" ContentType="${CONTENT}.${kind}+xml"/>`;
  const link = (id: number, kind: string, path: string): string =>
    `<Relationship Id="rId${id}" Type="${RELATION}/${kind}" Target="${path}"/>`;
  const links = (xml: string): string[] => [
    `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${xml}</Relationships>`,
  ];
  const types = [
    `<Types xmlns="${SCHEMAS}/package/2006/content-types">`,
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
    '<Default Extension="xml" ContentType="application/xml"/>',
    type("workbook.xml", "sheet.main") + type("styles.xml", "styles") + each(({ path }) => type(path, "worksheet")),
    "</Types>",
  ];
  const names = tabNames(tables);
  const tabs = each(
    ({ number }) => `<sheet name="${html`${names[number - 1]}`}" sheetId="${number}" r:id="rId${number}"/>`,
  );
  return [
    ["[Content_Types].xml", types],
    ["_rels/.rels", links(link(1, "officeDocument", "xl/workbook.xml"))],
    [
      "xl/workbook.xml",
      [
        `<workbook xmlns="${MAIN}" xmlns:r="${RELATION}"><bookViews><workbookView/></bookViews><sheets>${tabs}</sheets></workbook>`,
      ],
    ],
    [
      "xl/_rels/workbook.xml.rels",
      links(
        each(({ number, path }) => link(number, "worksheet", path)) + link(sheets.length + 1, "styles", "styles.xml"),
      ),
    ],
    ["xl/styles.xml", [STYLES]],
    ...sheets.map(({ table, path }): [string, Iterable<string>] => [`xl/${path}`, sheetXml(table)]),
  ];
}

/** Excel calls a workbook damaged if a tab's name is empty, long or repeated, or has one of a few signs in it. */
function tabNames(tables: DataTable[]): string[] {
  const names = tables.map(({ name }) =>
    name
      .replace(/[\p{Cc}\\/?*:[\]]|^'|'$/gu, " ")
      .trim()
      .slice(0, EXCEL_TAB_LENGTH),
  );
  const firstLike = (name: string): number => names.findIndex((other) => other.toLowerCase() === name.toLowerCase());
  return names.map((name, index) => (name && firstLike(name) === index ? name : `${name} ${index + 1}`));
}

function* sheetXml({ rows, columns }: DataTable): Generator<string> {
  if (rows >= EXCEL_ROWS) throw new InputError("The cohort has more rows than a workbook holds. Write JSON instead.");
  const letters = columns.map((_, index) => columnLetters(index));
  const widths = columns.map(
    (column, index) => `<col min="${index + 1}" max="${index + 1}" width="${widthOf(column, rows)}" customWidth="1"/>`,
  );
  const frozen = '<pane xSplit="1" ySplit="1" topLeftCell="B2" activePane="bottomRight" state="frozen"/>';
  yield `<worksheet xmlns="${MAIN}"><sheetViews><sheetView workbookViewId="0">${frozen}</sheetView></sheetViews><cols>${widths.join("")}</cols>`;
  let xml = `<sheetData><row r="1">${columns.map(({ heading }, index) => cellXml(`${letters[index]}1`, heading, HEADING)).join("")}</row>`;
  for (let row = 0; row < rows; row++) {
    const cells = columns.map(({ valueAt, isShare }, index) =>
      cellXml(letters[index] + (row + 2), valueAt(row), isShare ? SHARE : PLAIN),
    );
    xml += `<row r="${row + 2}">${cells.join("")}</row>`;
    if (row % ROWS_PER_CHUNK > 0) continue;
    yield xml;
    xml = "";
  }
  yield `${xml}</sheetData></worksheet>`;
}

function cellXml(address: string, value: DataValue, style: string): string {
  // Excel calls a workbook damaged if a number is NaN or infinite.
  if (typeof value === "number") return Number.isFinite(value) ? `<c r="${address}"${style}><v>${value}</v></c>` : "";
  if (!value) return "";
  // XML cannot hold control characters, and a spreadsheet reads `_x0041_` as an escape.
  const text = value
    .slice(0, EXCEL_TEXT_LENGTH)
    .replace(/[^\P{Cc}\n\t]|[\ufffe\uffff]/gu, "\ufffd")
    .replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_");
  return `<c r="${address}"${style} t="inlineStr"><is><t xml:space="preserve">${html`${text}`}</t></is></c>`;
}

/** In characters, from the first rows. */
function widthOf({ heading, valueAt, isShare }: DataColumn, rows: number): number {
  const lengths = Array.from(
    { length: isShare ? 0 : Math.min(rows, ROWS_PER_CHUNK) },
    (_, row) => String(valueAt(row) ?? "").length,
  );
  return clamp(Math.max(heading.length, ...lengths) + 2, 7, 90);
}
