/** Opens marks files as grids, whatever their format. */
import { createHash } from "node:crypto";
import { open, readFile } from "node:fs/promises";
import { parse } from "node:path";
import { InputError } from "../../../core/errors.ts";
import { type FileInput, nameOf, type TextOptions } from "../../table/source.ts";
import { type Grid, sheetAddresses } from "../grid.ts";
import { checkLimit, MAX_BYTES } from "../limits.ts";
import { readTextRows } from "./csv.ts";

type UnaddressedGrid = Omit<Grid, "address" | "rowName" | "columnName">;

export interface OpenedSheets {
  grids: Grid[];
  /** Of their cells as they were opened, which tells a layout whether it was made for them. */
  checksum: string;
}

export async function openSheets(files: readonly FileInput[], options: TextOptions): Promise<OpenedSheets> {
  const grids = await readGrids(files, options);
  const hash = createHash("sha256");
  // It is the same however the file is saved: with decimal commas, or with empty cells at the ends of rows.
  for (const { number, cells } of grids.flatMap(({ rows }) => rows))
    hash.update(`\n${number}\t${cells.join("\t").replaceAll(",", ".").trimEnd()}`);
  return { grids, checksum: hash.digest("hex").slice(0, 16) };
}

export async function readGrids(
  files: readonly FileInput[],
  { encoding, maxBytes = MAX_BYTES }: TextOptions,
): Promise<Grid[]> {
  const sheets: { sheet: UnaddressedGrid; file: string }[] = [];
  for (const file of files)
    for (const sheet of await readSheets(file, maxBytes, encoding))
      sheets.push({ sheet, file: parse(nameOf(file)).base });
  const shown = sheets.filter(({ sheet }) => !sheet.isHidden).length;
  return sheets.map(({ sheet, file }) => {
    // As Excel addresses another workbook, so that an address means one cell.
    const book = sheets.some((other) => other.sheet !== sheet && other.sheet.name === sheet.name) ? `[${file}]` : "";
    return { ...sheet, ...sheetAddresses(shown > 1 || sheet.isHidden ? `'${book}${sheet.name}'!` : "") };
  });
}

async function readSheets(input: FileInput, maxBytes: number, encoding?: string): Promise<UnaddressedGrid[]> {
  const place = nameOf(input);
  const { name } = parse(place);
  const { file, start } = await rereadable(input, maxBytes);
  const signature = Buffer.from(start.subarray(0, 4)).toString("hex");
  if (signature === "d0cf11e0") {
    throw new InputError({ code: "workbook-old", values: { place } });
  }
  if (signature !== "504b0304") {
    return [{ name, place, isOneOfMany: false, rows: await readTextRows(file, { encoding, maxBytes }) }];
  }
  const { readWorkbook } = await import("./workbook.ts");
  const content = typeof file === "string" ? await readFile(file) : file.content;
  const sheets = (await readWorkbook(place, content, maxBytes)).filter(({ rows }) => rows.length > 0);
  if (sheets.length === 0) throw new InputError({ code: "sheet-empty", values: { place, kind: "workbook" } });
  return sheets.map(({ tab, ...sheet }) => ({
    ...sheet,
    // "Sheet1" says nothing of which paper or class this is.
    name: sheets.length === 1 && /^\p{L}+1$/u.test(tab) ? name : tab,
    place: sheets.length === 1 ? place : `${place}, sheet "${tab}"`,
    isOneOfMany: sheets.length > 1,
  }));
}

type Rereadable = { file: string | { name: string; content: Uint8Array }; start: Uint8Array };

/** A file is measured before it is parsed, so it is read twice. One on disk stays there; a stream or a pipe is kept. */
async function rereadable(file: FileInput, maxBytes: number): Promise<Rereadable> {
  const name = nameOf(file);
  const checkSize = (bytes: number): void => checkLimit(name, bytes / 1e6, maxBytes / 1e6, "MB");
  const keep = async (source: Uint8Array | AsyncIterable<Uint8Array>): Promise<Rereadable> => {
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of source instanceof Uint8Array ? [source] : source) {
      size += chunk.length;
      checkSize(size);
      chunks.push(chunk);
    }
    const content = chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
    return { file: { name, content }, start: content };
  };
  if (typeof file !== "string") return keep(file.content);
  const handle = await open(file).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ENOENT" ? new InputError(`${file}: there is no such file.`) : error;
  });
  try {
    const stats = await handle.stat();
    if (stats.isDirectory()) throw new InputError(`${file}: this is a folder, not a file.`);
    if (!stats.isFile()) return await keep(handle.createReadStream({ autoClose: false }));
    checkSize(stats.size);
    return { file, start: (await handle.read(Buffer.alloc(4), 0, 4, 0)).buffer };
  } finally {
    await handle.close();
  }
}
