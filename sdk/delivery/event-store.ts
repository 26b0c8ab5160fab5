/**
 * Where unsent events wait across page loads. It is IndexedDB, so that the few megabytes of localStorage stay the
 * host's. Where storage is full or forbidden the fault is reported once, and delivery carries on from memory.
 */
import type { StreamEvent } from "../../protocol/attempts.ts";
import type { OnError } from "../guarded.ts";
import { readCopies, removeCopy, saveCopies } from "./closing-copies.ts";

/** Some events of one stream. A batch never changes, so tabs can share the store without locks. */
export interface StoredBatch {
  key: string;
  attempt: string;
  stream: string;
  events: StreamEvent[];
  /** Its length as JSON. */
  bytes: number;
  /** By the wall clock. */
  packedAt: number;
  /** The stream's clock less the wall clock, when it was packed. */
  drift: number;
}

export interface EventStore {
  /** What earlier page loads and other tabs have left of this attempt. */
  leftovers: Promise<StoredBatch[]>;
  /** False until storage has opened, and after any fault. */
  isWorking(): boolean;
  put(batch: StoredBatch): void;
  /** Keeps what is still being written, for a page that may not live to finish. */
  saveBeforeClosing(): void;
  remove(batches: StoredBatch[]): void;
  close(): void;
}

const DATABASE = "workings";
const VERSION = 1;
/** Version 1's name for it, under which browsers already hold events. */
const STORE = "parcels";
/** Other attempts' batches are cleared after this long, so that a shared computer does not fill up. */
const KEEP_MS = 30 * 24 * 3600 * 1000;

export function openEventStore(attempt: string, report: OnError): EventStore {
  let opened = false;
  let reported = false;
  const reportOnce = (error: unknown): undefined => {
    if (!reported) report(error);
    reported = true;
  };
  const opening = openDatabase().catch(reportOnce);
  const unwritten = new Map<string, StoredBatch>();
  const settle = (key: string): void => {
    unwritten.delete(key);
    removeCopy(key);
  };
  const write = (change: (store: IDBObjectStore) => void, onWritten?: () => void): void => {
    opening
      .then((database) => {
        if (!database) return;
        const transaction = database.transaction(STORE, "readwrite");
        transaction.onabort = () => reportOnce(transaction.error);
        transaction.oncomplete = () => onWritten?.();
        change(transaction.objectStore(STORE));
        // Left to itself, a transaction waits for one more turn of a page that may be closing.
        transaction.commit();
      })
      .catch(reportOnce);
  };
  const put = (batch: StoredBatch): void =>
    write(
      (store) => store.put(batch),
      () => settle(batch.key),
    );
  const remove = (batches: StoredBatch[]): void => {
    for (const { key } of batches) settle(key);
    write((store) => {
      for (const { key } of batches) store.delete(key);
    });
  };
  const readLeftovers = async (): Promise<StoredBatch[]> => {
    const database = await opening;
    opened = true;
    const stored: StoredBatch[] = database
      ? await resultOf(database.transaction(STORE).objectStore(STORE).getAll())
      : [];
    const copies = readCopies() ?? [];
    copies.forEach(put);
    const all = [...new Map([...stored, ...copies].map((batch) => [batch.key, batch])).values()];
    remove(all.filter((batch) => batch.attempt !== attempt && Date.now() - batch.packedAt > KEEP_MS));
    return all.filter((batch) => batch.attempt === attempt);
  };
  return {
    leftovers: readLeftovers().catch((error) => reportOnce(error) ?? []),
    isWorking: () => opened && !reported,
    put(batch) {
      unwritten.set(batch.key, batch);
      put(batch);
    },
    saveBeforeClosing: () => saveCopies([...unwritten.values()]),
    remove,
    close: () => void opening.then((database) => database?.close()),
  };
}

async function openDatabase(): Promise<IDBDatabase> {
  const request = indexedDB.open(DATABASE, VERSION);
  request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: "key" });
  const database = await resultOf(request);
  // An open connection would block a host that clears its site's databases.
  database.onversionchange = () => database.close();
  return database;
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
