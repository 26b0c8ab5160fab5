/**
 * A shard's rows as bytes, so that they are cut into cells only once. The plan's version covers this layout.
 *
 *   block  u32 bytes of rows, u32 source, rows
 *   row    u32 line, u32 (cells × 2 + 1 if the last is the row's fault), cells
 *   cell   u8 length, ASCII  |  255, u32 bytes, UTF-8
 */
import type { Row } from "../../formats/table/scanner.ts";

export type ShardRow = Omit<Row, "number">;

export interface Block {
  source: number;
  rows: Buffer;
}

const HEADER_BYTES = 8;
const BLOCK_BYTES = 32 * 1024;
const LONG = 255;

export class BlockWriter {
  /** Of finished blocks. */
  bytes = 0;
  #blocks: Buffer[] = [];
  #buffer = Buffer.allocUnsafe(BLOCK_BYTES);
  #end = HEADER_BYTES;
  #source = 0;

  add(source: number, { line, cells, fault }: ShardRow): void {
    const texts = fault ? [...cells, fault] : cells;
    let most = HEADER_BYTES;
    for (let index = 0; index < texts.length; index++) most += 5 + 3 * texts[index].length;
    if (source !== this.#source || this.#end + most > this.#buffer.length) this.#finishBlock(most);
    this.#source = source;
    const buffer = this.#buffer;
    let end = buffer.writeUInt32LE(texts.length * 2 + (fault ? 1 : 0), buffer.writeUInt32LE(line, this.#end));
    for (let index = 0; index < texts.length; index++) end = writeCell(buffer, end, texts[index]);
    this.#end = end;
  }

  /** Everything added since the last call. */
  take(): Buffer {
    this.#finishBlock(0);
    const bytes = Buffer.concat(this.#blocks);
    this.#blocks = [];
    this.bytes = 0;
    return bytes;
  }

  #finishBlock(roomNeeded: number): void {
    if (this.#end > HEADER_BYTES) {
      this.#buffer.writeUInt32LE(this.#source, this.#buffer.writeUInt32LE(this.#end - HEADER_BYTES));
      this.#blocks.push(Buffer.copyBytesFrom(this.#buffer, 0, this.#end));
      this.bytes += this.#end;
      this.#end = HEADER_BYTES;
    }
    const size = Math.max(BLOCK_BYTES, HEADER_BYTES + roomNeeded);
    if (size !== this.#buffer.length) this.#buffer = Buffer.allocUnsafe(size);
  }
}

function writeCell(buffer: Buffer, start: number, text: string): number {
  const { length } = text;
  if (length < LONG) {
    let seen = 0;
    for (let at = 0; at < length; at++) {
      const code = text.charCodeAt(at);
      buffer[start + 1 + at] = code;
      seen |= code;
    }
    buffer[start] = length;
    if (seen < 128) return start + 1 + length;
  }
  buffer[start] = LONG;
  const bytes = buffer.write(text, start + 5);
  return buffer.writeUInt32LE(bytes, start + 1) + bytes;
}

export function blocksOf(part: Uint8Array): Block[] {
  const buffer = Buffer.from(part.buffer, part.byteOffset, part.length);
  const blocks: Block[] = [];
  for (let start = 0; start < buffer.length; ) {
    const end = start + HEADER_BYTES + buffer.readUInt32LE(start);
    blocks.push({ source: buffer.readUInt32LE(start + 4), rows: buffer.subarray(start + HEADER_BYTES, end) });
    start = end;
  }
  return blocks;
}

export function rowsOf({ rows: buffer }: Block): Row[] {
  const ascii = buffer.toString("latin1");
  const rows: Row[] = [];
  for (let at = 0; at < buffer.length; ) {
    const line = buffer.readUInt32LE(at);
    const shape = buffer.readUInt32LE(at + 4);
    const cells = new Array<string>(shape >>> 1);
    at += 8;
    for (let index = 0; index < cells.length; index++) {
      const isLong = buffer[at] === LONG;
      const start = at + (isLong ? 5 : 1);
      at = start + (isLong ? buffer.readUInt32LE(at + 1) : buffer[at]);
      cells[index] = isLong ? buffer.toString("utf8", start, at) : ascii.slice(start, at);
    }
    rows.push({ line, number: line, cells, fault: shape & 1 ? cells.pop() : undefined });
  }
  return rows;
}
