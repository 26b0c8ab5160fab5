import { createReadStream, type Stats } from "node:fs";
import { realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { InputError } from "../core/errors.ts";
import { isStandardsPath } from "../formats/standards/paths.ts";
import { isGzip } from "../formats/table/source.ts";
import { unzippedSize } from "./sizes.ts";

export interface LocalFile {
  path: string;
  /** A stream is a pipe or a device: it has no size, and can be read only once. */
  kind: "file" | "folder" | "stream" | "missing";
  /** Whether it is rows of text, and not xAPI, Caliper or QTI. */
  isTable: boolean;
  size: number;
  /** Roughly, once unzipped. */
  textBytes: number;
  modified?: number;
}

type Chunks = Iterable<string> | AsyncIterable<string | Uint8Array>;

const statOf = (path: string): Promise<Stats | undefined> => stat(path).catch(() => undefined);

const kindFrom = (stats?: Stats): LocalFile["kind"] =>
  !stats ? "missing" : stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "stream";

export const kindOf = async (path: string): Promise<LocalFile["kind"]> => kindFrom(await statOf(path));

/** For inputs alone: it looks through all that a folder holds. */
export async function describeInput(path: string): Promise<LocalFile> {
  const stats = await statOf(path);
  const kind = kindFrom(stats);
  const size = stats?.isFile() ? stats.size : 0;
  const start = size > 0 ? Buffer.concat(await createReadStream(path, { end: 1 }).toArray()) : Buffer.alloc(0);
  const isTable = !(await isStandardsPath(path));
  return { path, kind, isTable, size, textBytes: unzippedSize(size, isGzip(start)), modified: stats?.mtimeMs };
}

/** Refuses before the work is done, and not after. */
export async function checkOutputs(outputs: unknown[], inputs: LocalFile[]): Promise<void> {
  const taken = await Promise.all(inputs.map(({ path }) => resolved(path)));
  for (const path of outputs.filter((output) => typeof output === "string")) {
    const folder = dirname(path);
    const [target, kind, folderKind] = await Promise.all([resolved(path), kindOf(path), kindOf(folder)]);
    if (kind === "folder") throw new InputError(`${path} is a folder. Give a file to write to.`);
    if (folderKind !== "folder") throw new InputError(`${path}: there is no such folder as ${folder}.`);
    if (kind !== "stream" && taken.includes(target)) {
      throw new InputError(`${path} is already an input or an output of this run, and would be overwritten.`);
    }
    taken.push(target);
  }
}

/** A file is written beside its place and then renamed, so that a failure leaves no half of one. */
export async function writeOutput(out: string | NodeJS.WritableStream, chunks: Chunks): Promise<void> {
  if (typeof out !== "string") return pipeline(chunks, out, { end: false });
  if ((await kindOf(out)) === "stream") return writeFile(out, chunks);
  const target = await resolved(out);
  const draft = join(dirname(target), `.${basename(target)}.draft`);
  try {
    await writeFile(draft, chunks, { flush: true });
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}

const resolved = (path: string): Promise<string> => realpath(path).catch(() => resolve(path));
