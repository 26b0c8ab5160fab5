import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { InputError } from "../../core/errors.ts";

/** A file's bytes, plain or gzipped, and what to call it in messages. */
export interface Source {
  name: string;
  content: Uint8Array | AsyncIterable<Uint8Array>;
}

/** A path, or bytes from anywhere else. */
export type FileInput = string | Source;

export interface TextOptions {
  /** A `TextDecoder` label such as `windows-1252` or `utf-16`. UTF-8 by default. */
  encoding?: string;
  /** Refuses a file that is larger than this once unzipped. */
  maxBytes?: number;
}

/** Small enough for a chunk's rows to be collected as young garbage. */
export const CHUNK_BYTES = 64 * 1024;

const FILE_FAULTS: Record<string, string> = {
  ENOENT: "there is no such file.",
  EISDIR: "this is a folder, not a file.",
  EACCES: "you do not have permission to read this file.",
};

export const nameOf = (file: FileInput): string => (typeof file === "string" ? file : file.name);

export const isGzip = (start: Uint8Array): boolean => start[0] === 0x1f && start[1] === 0x8b;

/** A file's text in chunks, unzipped and without its byte-order mark. */
export async function* readText(file: FileInput, options: TextOptions = {}): AsyncGenerator<string> {
  const { encoding = "utf-8", maxBytes = Number.POSITIVE_INFINITY } = options;
  const faults: Record<string, string> = {
    ...FILE_FAULTS,
    ERR_ENCODING_NOT_SUPPORTED: `"${encoding}" is not a known text encoding.`,
  };
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    let size = 0;
    for await (const bytes of unzippedChunks(file)) {
      size += bytes.length;
      if (size > maxBytes)
        throw new InputError({ code: "file-too-large", values: { file: nameOf(file), megabytes: maxBytes / 1e6 } });
      yield decoder.decode(bytes, { stream: true });
    }
    yield decoder.decode();
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") {
      throw new InputError({ code: "wrong-encoding", values: { file: nameOf(file), encoding } });
    }
    if (code === "Z_BUF_ERROR") throw new InputError({ code: "gzip-cut-short", values: { file: nameOf(file) } });
    if (code === "Z_DATA_ERROR") throw new InputError({ code: "gzip-damaged", values: { file: nameOf(file) } });
    const fault = faults[code];
    throw fault ? new InputError(`${nameOf(file)}: ${fault}`) : error;
  }
}

async function* chunksOf(file: FileInput): AsyncGenerator<Uint8Array> {
  const content = typeof file === "string" ? createReadStream(file, { highWaterMark: 16 * CHUNK_BYTES }) : file.content;
  for await (const bytes of content instanceof Uint8Array ? [content] : content) {
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) yield bytes.subarray(start, start + CHUNK_BYTES);
  }
}

export async function* unzippedChunks(file: FileInput): AsyncGenerator<Uint8Array> {
  const chunks = chunksOf(file);
  const head = await takeAtLeast(chunks, 2);
  const whole = startingWith(head, chunks);
  // A failure reaches the reader through the last stream, so the callback has nothing to do.
  yield* isGzip(Buffer.concat(head)) ? pipeline(whole, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : whole;
}

/** The first chunks, until they hold `length` between them or there are no more. The rest stay to be read. */
export async function takeAtLeast<T extends { length: number }>(
  chunks: AsyncIterator<T>,
  length: number,
): Promise<T[]> {
  const head: T[] = [];
  for (let taken = 0; taken < length; ) {
    const next = await chunks.next();
    if (next.done) break;
    head.push(next.value);
    taken += next.value.length;
  }
  return head;
}

/** Puts back what `takeAtLeast` took. Stopping early closes the file. */
export async function* startingWith<T>(head: T[], rest: AsyncGenerator<T>): AsyncGenerator<T> {
  try {
    yield* head;
    yield* rest;
  } finally {
    await rest.return(undefined);
  }
}
