/**
 * A shard's rows as bytes, so that they are cut into cells only once. The plan's version covers this layout, which is
 * little-endian.
 *
 *   block  u32 bytes of rows, u32 source, rows
 *   row    u32 bytes, u32 line, u32 (cells × 2 + 1 if the last is the row's fault), u16 bucket, cells, zeros to a multiple of 4
 *   cell   u8 length, ASCII  |  255, u32 bytes, UTF-8
 *
 * A student's rows share a bucket. Reading bucket by bucket brings them together, and work on shuffled rows then stays
 * in the processor's cache.
 */
import { hashText } from "../core/random.ts";
import type { CsvRow } from "../formats/table/scanner.ts";

export type ShardRow = Omit<CsvRow, "number">;

const BLOCK_HEADER = 8;
const ROW_HEADER = 14;
const BLOCK_BYTES = 32 * 1024;
const BUCKETS = 1 << 16;
const LONG = 255;

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export const bucketOf = (hash: number): number => hash >>> 14;

export class BlockWriter {
  /** Held by finished blocks. */
  bytes = 0;
  #blocks: Buffer[] = [];
  #buffer = Buffer.alloc(0);
  #view = viewOf(this.#buffer);
  #end = 0;
  #source = -1;

  /** `hash` is the row's `studentHash`. */
  add(source: number, hash: number, { line, cells, fault }: ShardRow): void {
    const texts = fault ? [...cells, fault] : cells;
    let most = ROW_HEADER + 3;
    for (let index = 0; index < texts.length; index++) most += 5 + 3 * texts[index].length;
    if (source !== this.#source || this.#end + most > this.#buffer.length) this.#startBlock(source, most);
    const start = this.#end;
    let end = start + ROW_HEADER;
    for (let index = 0; index < texts.length; index++) end = writeCell(this.#buffer, end, texts[index]);
    while (end % 4 > 0) this.#buffer[end++] = 0;
    this.#view.setUint32(start, end - start, true);
    this.#view.setUint32(start + 4, line, true);
    this.#view.setUint32(start + 8, texts.length * 2 + (fault ? 1 : 0), true);
    this.#view.setUint16(start + 12, bucketOf(hash), true);
    this.#end = end;
  }

  /** The blocks of everything added since the last call. */
  take(): Buffer[] {
    this.#startBlock(-1, 0);
    this.bytes = 0;
    return this.#blocks.splice(0);
  }

  #startBlock(source: number, roomNeeded: number): void {
    if (this.#end > BLOCK_HEADER) {
      this.#view.setUint32(0, this.#end - BLOCK_HEADER, true);
      this.#view.setUint32(4, this.#source, true);
      this.#blocks.push(this.#buffer.subarray(0, this.#end));
      this.bytes += this.#buffer.length;
    }
    this.#buffer = Buffer.allocUnsafe(Math.max(BLOCK_BYTES, BLOCK_HEADER + roomNeeded));
    this.#view = viewOf(this.#buffer);
    this.#end = BLOCK_HEADER;
    this.#source = source;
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

/** One stored object of a shard's rows. */
export interface ShardPart {
  body: Uint8Array;
  /** Added to its rows' lines. */
  linesBefore: number;
}

interface Block {
  source: number;
  rows: DataView;
  linesBefore: number;
}

/** The bytes of each source's rows, bucket by bucket. A student's rows keep the order that they were added in. */
export function rowsBySource(parts: readonly ShardPart[]): Map<number, Buffer> {
  const blocks: Block[] = [];
  for (const { body, linesBefore } of parts) {
    const view = viewOf(body);
    for (let start = 0; start < body.length; ) {
      const end = start + BLOCK_HEADER + view.getUint32(start, true);
      const rows = viewOf(body.subarray(start + BLOCK_HEADER, end));
      blocks.push({ source: view.getUint32(start + 4, true), rows, linesBefore });
      start = end;
    }
  }
  const groups = Map.groupBy(blocks, ({ source }) => source);
  return new Map(Array.from(groups, ([source, own]) => [source, sortedByBucket(own)]));
}

/** A counting sort. It reads in order and writes out of order, which a processor does far faster than the reverse. */
function sortedByBucket(blocks: Block[]): Buffer {
  const places = new Int32Array(BUCKETS + 1);
  for (const { rows } of blocks) tallyBuckets(rows, places);
  for (let bucket = 0; bucket < BUCKETS; bucket++) places[bucket + 1] += places[bucket];
  const sorted = Buffer.allocUnsafe(places[BUCKETS]);
  for (const block of blocks) copyToBuckets(block, places, viewOf(sorted));
  return sorted;
}

function tallyBuckets(block: DataView, sizes: Int32Array): void {
  for (let at = 0, end = block.byteLength; at < end; at += block.getUint32(at, true)) {
    sizes[block.getUint16(at + 12, true) + 1] += block.getUint32(at, true);
  }
}

function copyToBuckets({ rows: block, linesBefore }: Block, places: Int32Array, sorted: DataView): void {
  for (let at = 0, end = block.byteLength; at < end; ) {
    const size = block.getUint32(at, true);
    const bucket = block.getUint16(at + 12, true);
    const place = places[bucket];
    for (let word = 0; word < size; word += 4) sorted.setInt32(place + word, block.getInt32(at + word, true), true);
    sorted.setUint32(place + 4, block.getUint32(at + 4, true) + linesBefore, true);
    places[bucket] = place + size;
    at += size;
  }
}

/** Parts a body into the rows of these buckets and the rest, without decoding any. Joined end to end, each is a body. */
export function takeBuckets(
  body: Uint8Array,
  buckets: ReadonlySet<number>,
): { taken: Uint8Array[]; rest: Uint8Array[] } {
  const view = viewOf(body);
  const sides = { taken: [] as Uint8Array[], rest: [] as Uint8Array[] };
  for (let start = 0; start < body.length; ) {
    const end = start + BLOCK_HEADER + view.getUint32(start, true);
    const addBlock = (side: Uint8Array[], rows: Uint8Array): void => {
      if (rows.length === 0) return;
      const header = Buffer.from(body.subarray(start, start + BLOCK_HEADER));
      header.writeUInt32LE(rows.length);
      side.push(header, rows);
    };
    let restStart = start + BLOCK_HEADER;
    for (let row = restStart; row < end; row += view.getUint32(row, true)) {
      if (!buckets.has(view.getUint16(row + 12, true))) continue;
      addBlock(sides.rest, body.subarray(restStart, row));
      restStart = row + view.getUint32(row, true);
      addBlock(sides.taken, body.subarray(row, restStart));
    }
    addBlock(sides.rest, body.subarray(restStart, end));
    start = end;
  }
  return sides;
}

/** The hash that puts a row in the first bucket of one of `count` equal groups of buckets. */
export const hashInGroup = (group: number, count: number): number => Math.ceil((group * BUCKETS) / count) * 2 ** 14;

/** Cuts one source's rows, which are in order of bucket, into `count` equal groups of buckets. */
export function bucketGroups(bytes: Buffer, count: number): Buffer[] {
  const view = viewOf(bytes);
  let end = 0;
  return Array.from({ length: count }, (_, group) => {
    const start = end;
    const nextBucket = bucketOf(hashInGroup(group + 1, count));
    while (end < bytes.length && view.getUint16(end + 12, true) < nextBucket) end += view.getUint32(end, true);
    return bytes.subarray(start, end);
  });
}

/** One source's rows, in batches. */
export function* decodeRows(bytes: Buffer): Generator<CsvRow[]> {
  const view = viewOf(bytes);
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    while (end < bytes.length && end - start < BLOCK_BYTES) end += view.getUint32(end, true);
    yield rowsOf(bytes.subarray(start, end));
  }
}

function rowsOf(bytes: Buffer): CsvRow[] {
  const ascii = bytes.toString("latin1");
  const view = viewOf(bytes);
  const rows: CsvRow[] = [];
  for (let row = 0; row < ascii.length; row += view.getUint32(row, true)) {
    const line = view.getUint32(row + 4, true);
    const shape = view.getUint32(row + 8, true);
    const cells = new Array<string>(shape >>> 1);
    for (let index = 0, at = row + ROW_HEADER; index < cells.length; index++) {
      const length = bytes[at];
      const start = at + (length === LONG ? 5 : 1);
      at = start + (length === LONG ? view.getUint32(at + 1, true) : length);
      cells[index] = length === LONG ? bytes.toString("utf8", start, at) : ascii.slice(start, at);
    }
    rows.push({ line, number: line, cells, fault: shape & 1 ? cells.pop() : undefined });
  }
  return rows;
}

export const shardOf = (student: string, shards: number): number => studentHash(student) % shards;

/** Each that the student's rows may have. Version 1 hashed an id as it was written, whichever way its accents were. */
export const storedHashes = (student: string): number[] => [studentHash(student), shardHash(student.normalize("NFD"))];

const NOT_ASCII = /[^\0-\x7f]/;

/** Files are joined on ids whichever way their accents are composed. */
export const canonicalId = (student: string): string => (NOT_ASCII.test(student) ? student.normalize() : student);

/** Its remainder picks the shard, and its top bits the bucket. */
export const studentHash = (student: string): number => shardHash(canonicalId(student));

/** FNV-1a, mixed down to 30 bits. */
function shardHash(text: string): number {
  const hash = hashText(text);
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 2;
}
