import { InputError } from "../../core/errors.ts";
import { type CsvRow, MAX_ROW_LENGTH, RowScanner } from "./scanner.ts";
import { type FileInput, nameOf, readText, startingWith, type TextOptions, takeAtLeast } from "./source.ts";

export interface DelimitedText {
  separator: string;
  /** Rows in batches, as they are read. Empty rows are skipped. Reading to the end, or `return()`, closes the file. */
  batches: AsyncGenerator<CsvRow[]>;
}

/** Where two fit a file equally, the one that is rarer inside cells wins. */
const SEPARATORS = ["\t", ";", ",", "|"];
const SAMPLE_LENGTH = 32_000;

export const fileAndLine = (file: string, line: number): string => `${file}, line ${line}`;

/** A cell's text for a message. */
export const quoted = (text: string): string => JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);

/** Opens comma-, semicolon-, tab- or bar-separated text, gzipped or not, to be read in bounded memory. */
export async function streamRows(file: FileInput, options: TextOptions = {}): Promise<DelimitedText> {
  const chunks = readText(file, options);
  const head = await takeAtLeast(chunks, SAMPLE_LENGTH);
  const separator = chooseSeparator(head.join("").slice(0, SAMPLE_LENGTH));
  return { separator, batches: scanRows(nameOf(file), startingWith(head, chunks), separator) };
}

/** Every row of a file that fits in memory. A malformed row is an error. */
export async function readRows(file: FileInput, options?: TextOptions): Promise<{ separator: string; rows: CsvRow[] }> {
  const { separator, batches } = await streamRows(file, options);
  const rows = (await Array.fromAsync(batches)).flat();
  const broken = rows.find((row) => row.fault);
  if (broken?.fault)
    throw new InputError({
      code: "row-unreadable",
      values: { place: fileAndLine(nameOf(file), broken.line), fault: broken.fault },
    });
  return { separator, rows };
}

async function* scanRows(name: string, chunks: AsyncIterable<string>, separator: string): AsyncGenerator<CsvRow[]> {
  const scanner = new RowScanner(separator);
  for await (const chunk of chunks) {
    yield scanner.scan(chunk, false);
    if (scanner.unreadLength > MAX_ROW_LENGTH) {
      const place = fileAndLine(name, scanner.line);
      throw new InputError({ code: "line-too-long", values: { place, limit: MAX_ROW_LENGTH } });
    }
  }
  yield scanner.scan("", true);
}

/** The separator that gives most rows one width; of equals, the one that gives the widest rows. */
function chooseSeparator(sample: string): string {
  const declared = /^"?sep=([\t;,|])/i.exec(sample)?.[1];
  if (declared) return declared;
  let best = { separator: ",", rows: 0, width: 1 };
  for (const separator of SEPARATORS.filter((candidate) => sample.includes(candidate))) {
    const readable = new RowScanner(separator).scan(sample, true).filter((row) => !row.fault && row.cells.length > 1);
    const whole = sample.length === SAMPLE_LENGTH && readable.length > 1 ? readable.slice(0, -1) : readable;
    for (const [width, { length: rows }] of Map.groupBy(whole, (row) => row.cells.length)) {
      if (rows > best.rows || (rows === best.rows && width > best.width)) best = { separator, rows, width };
    }
  }
  return best.separator;
}
