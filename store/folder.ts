/** An object store in a folder, with a file for each object. */
import type { BigIntStats } from "node:fs";
import { open, readdir, rm, rmdir, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Readable } from "node:stream";
import { ifPresent, isDraftOf, replaceFile, replaceFileWithStream, withLock } from "./durable-file.ts";
import { checkedKey, checkedPrefix, type ObjectInfo, type ObjectStore } from "./object-store.ts";

/**
 * Keeps everything in a folder on this machine, which several processes may share. A write is flushed to disk before it
 * is acknowledged.
 *
 * @param folder Made at the first write, and readable by its owner alone.
 * @returns A store whose calls reject with Node's own errors, such as `ENOSPC`.
 * @example
 * const app = createApp({ store: folderStore("workings-data"), secret, apiKeys });
 */
export function folderStore(folder: string): ObjectStore {
  const root = resolve(folder);
  const pathOf = (key: string): string => join(root, checkedKey(key));
  const eraseMatching = async (prefix: string, matches: (name: string, start: string) => boolean): Promise<void> => {
    const [parent, start] = splitPrefix(prefix);
    const names = (await ifPresent(readdir(join(root, parent)))) ?? [];
    for (const name of names.filter((name) => matches(name, start)))
      await rm(join(root, parent, name), { recursive: true, force: true, maxRetries: 5, retryDelay: 10 });
  };
  return {
    async get(key) {
      await using file = await ifPresent(open(pathOf(key)));
      if (!file) return undefined;
      const stats = await file.stat({ bigint: true });
      // `readFile` would ask for the size again. A file is never changed once it has its name.
      const body = Buffer.allocUnsafeSlow(Number(stats.size));
      const { bytesRead } = await file.read(body, 0, body.length, 0);
      return { body: bytesRead === body.length ? body : await file.readFile(), etag: etagOf(stats) };
    },
    head: async (key) => describe(root, checkedKey(key)),
    put: async (key, body) => void (await replaceFile(pathOf(key), body)),
    putIf: async (key, body, etag) =>
      replaceFile(pathOf(key), body, async () => (await describe(root, key))?.etag === etag),
    async read(key, range) {
      const file = await ifPresent(open(pathOf(key)));
      if (!file || !range) return file?.createReadStream();
      if (range.end > range.start) return file.createReadStream({ start: range.start, end: range.end - 1 });
      await file.close();
      return Readable.from([]);
    },
    write: async (key, chunks) => replaceFileWithStream(pathOf(key), chunks),
    list: (prefix, after = "") => walk(root, ...splitPrefix(prefix), after),
    erase: (prefix) => eraseMatching(prefix, (name, start) => name.startsWith(start) || isDraftOf(name, start)),
    async eraseOldVersions(prefix) {
      // The only other copies in a folder are drafts.
      const [parent, start] = splitPrefix(prefix);
      await eraseMatching(prefix, isDraftOf);
      for (const entry of (await ifPresent(readdir(join(root, parent), { withFileTypes: true }))) ?? [])
        if (entry.isDirectory() && entry.name.startsWith(start) && !entry.name.startsWith("."))
          await this.eraseOldVersions(`${parent}${entry.name}/`);
    },
  };
}

/** Deletes the objects under `prefix`, which ends with `/`, that were last written before `before`, and such drafts. */
export async function expireFolder(folder: string, prefix: string, before: Date): Promise<void> {
  const parent = join(folder, checkedPrefix(prefix));
  for (const entry of (await ifPresent(readdir(parent, { withFileTypes: true }))) ?? []) {
    const path = join(parent, entry.name);
    const isExpired = async (): Promise<boolean> => ((await ifPresent(stat(path)))?.mtime ?? before) < before;
    const removeIfExpired = async (): Promise<void> => {
      if (await isExpired()) await rm(path, { force: true });
    };
    if (isDraftOf(entry.name, "")) await removeIfExpired();
    else if (entry.name.startsWith(".")) continue;
    else if (entry.isDirectory()) await expireSubfolder(folder, `${prefix}${entry.name}/`, before);
    else if (await isExpired()) await ifPresent(withLock(path, removeIfExpired));
  }
}

/** A folder's name is part of a key, so it goes with its last object. A writer that finds it gone makes it again. */
async function expireSubfolder(folder: string, prefix: string, before: Date): Promise<void> {
  await expireFolder(folder, prefix, before);
  // It is refused wherever anything is left.
  await rmdir(join(folder, prefix)).catch(() => undefined);
}

async function* walk(root: string, parent: string, start: string, after: string): AsyncIterable<ObjectInfo> {
  const entries = (await ifPresent(readdir(join(root, parent), { withFileTypes: true }))) ?? [];
  const keys = entries
    .filter(({ name }) => name.startsWith(start) && !name.startsWith("."))
    .map((entry) => parent + entry.name + (entry.isDirectory() ? "/" : ""))
    .filter((key) => key > after || (key.endsWith("/") && after.startsWith(key)))
    .sort();
  const atOnce = 256;
  for (let first = 0; first < keys.length; first += atOnce) {
    const some = keys.slice(first, first + atOnce);
    const infos = await Promise.all(some.map((key) => (key.endsWith("/") ? undefined : describe(root, key))));
    for (const [index, info] of infos.entries()) {
      if (info) yield info;
      else if (some[index].endsWith("/")) yield* walk(root, some[index], "", after);
    }
  }
}

async function describe(root: string, key: string): Promise<ObjectInfo | undefined> {
  const stats = await ifPresent(stat(join(root, key), { bigint: true }));
  return stats?.isFile() ? { key, etag: etagOf(stats), size: Number(stats.size) } : undefined;
}

const etagOf = ({ ino, mtimeNs, size }: BigIntStats): string => `${ino}-${mtimeNs}-${size}`;

/** `a/b/c` is the folder `a/b/` and the names in it that start with `c`. */
function splitPrefix(prefix: string): [parent: string, start: string] {
  const cut = checkedPrefix(prefix).lastIndexOf("/") + 1;
  return [prefix.slice(0, cut), prefix.slice(cut)];
}
