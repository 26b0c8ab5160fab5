import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { bisectLeft } from "d3-array";
import { checkedPrefix, type ObjectStore } from "../../store/object-store.ts";

export interface MemoryStore extends ObjectStore {
  /** Each call's method and key, as S3 would count them: a listing once for each thousand keys. */
  calls: [method: string, key: string][];
  bytesWritten: number;
  bytesRead: number;
  /** Added to every call. */
  delayMs: number;
  /** Has calls wait for the event loop's next turn, so that those made at once count as one of `rounds`. */
  inRounds: boolean;
  rounds: number;
  objects: Map<string, { body: Uint8Array; etag: string }>;
}

/** A store for counting calls and bytes at sizes that a disk would make slow. */
export function memoryStore(): MemoryStore {
  const objects: MemoryStore["objects"] = new Map();
  const keys: string[] = [];
  let writes = 0;
  let round: Promise<void> | undefined;
  const endRound = (): void => {
    store.rounds++;
    round = undefined;
  };
  const called = async (method: string, key: string): Promise<void> => {
    store.calls.push([method, checkedPrefix(key)]);
    if (store.delayMs > 0) await sleep(store.delayMs);
    if (!store.inRounds) return;
    round ??= setImmediate().then(endRound);
    await round;
  };
  const set = (key: string, content: Uint8Array | string): void => {
    const body = Buffer.from(content);
    if (!objects.has(key)) keys.splice(bisectLeft(keys, key), 0, key);
    objects.set(key, { body, etag: `${++writes}` });
    store.bytesWritten += body.length;
  };
  const under = (prefix: string): [number, number] => [bisectLeft(keys, prefix), bisectLeft(keys, `${prefix}~`)];
  const infoOf = (key: string) => {
    const found = objects.get(key);
    return found && { key, etag: found.etag, size: found.body.length };
  };
  const store: MemoryStore = {
    calls: [],
    bytesWritten: 0,
    bytesRead: 0,
    delayMs: 0,
    inRounds: false,
    rounds: 0,
    objects,
    async get(key) {
      await called("get", key);
      store.bytesRead += objects.get(key)?.body.length ?? 0;
      return objects.get(key);
    },
    head: (key) => called("head", key).then(() => infoOf(key)),
    put: (key, body) => called("put", key).then(() => set(key, body)),
    async putIf(key, body, etag) {
      await called("putIf", key);
      if (objects.get(key)?.etag !== etag) return false;
      set(key, body);
      return true;
    },
    async read(key, range) {
      const found = await store.get(key);
      return found && Readable.from([found.body.subarray(range?.start, range?.end)], { objectMode: false });
    },
    write: async (key, chunks) => store.put(key, await buffer(Readable.from(chunks, { objectMode: false }))),
    async *list(prefix, after = "") {
      await called("list", prefix);
      const listed = keys.slice(...under(prefix)).filter((key) => key > after);
      for (const [index, key] of listed.entries()) {
        if (index > 0 && index % 1000 === 0) await called("list", prefix);
        const info = infoOf(key);
        if (info) yield info;
      }
    },
    // On S3 each of these is a listing and a deletion.
    async erase(prefix) {
      await store.eraseOldVersions(prefix);
      const [start, end] = under(prefix);
      for (const key of keys.splice(start, end - start)) objects.delete(key);
    },
    eraseOldVersions: (prefix) => called("list", prefix).then(() => called("delete", prefix)),
  };
  return store;
}
