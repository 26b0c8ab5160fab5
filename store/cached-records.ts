/** For records that are read far more often than they change. A read asks the store for the etag, so it is never stale. */
import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { ObjectStore } from "./object-store.ts";
import { perStore } from "./per-store.ts";
import type { RecordKind } from "./records.ts";

interface CachedRecord<T> {
  /** The same object for as long as the record is unchanged. */
  value: T;
  /** Of its content, so it is the same in every process and store. */
  hash: string;
  etag: string;
}

export interface RecordCache<T> {
  read(store: ObjectStore, key: string): Promise<CachedRecord<T> | undefined>;
  /** What was last read, with no call of the store. */
  peek(store: ObjectStore, key: string): CachedRecord<T> | undefined;
}

export function recordCache<T>(kind: RecordKind<T>): RecordCache<T> {
  const cacheOf = perStore(() => new LRUCache<string, CachedRecord<T>>({ maxSize: 32 * 2 ** 20 }));
  return {
    async read(store, key) {
      const cache = cacheOf(store);
      const known = cache.get(key);
      if (known && (await store.head(key))?.etag === known.etag) return known;
      const found = await store.get(key);
      if (!found) return void cache.delete(key);
      // Requests that raced to read it must all end up with one object.
      const raced = cache.get(key);
      if (raced?.etag === found.etag) return raced;
      const record = { value: kind.parse(found.body), hash: hash("sha256", found.body), etag: found.etag };
      cache.set(key, record, { size: found.body.length });
      return record;
    },
    peek: (store, key) => cacheOf(store).get(key),
  };
}
