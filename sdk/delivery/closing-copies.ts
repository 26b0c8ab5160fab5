/**
 * Copies of the batches that IndexedDB is still writing when the page goes. Chromium aborts a closed tab's unfinished
 * transactions, even after `commit`, whereas localStorage takes a write at once. Its few megabytes are the host's, so
 * the copies are small, and go as soon as IndexedDB or the server has the batch.
 */
import { guarded } from "../guarded.ts";
import type { StoredBatch } from "./event-store.ts";

const PREFIX = "workings:unsent:";
/** About 100 events, for a page load. What a student does in the last moment before closing is a few. */
const MOST_BYTES = 8000;

/** Where localStorage is full or forbidden there is no copy, and the batch itself may still be stored or sent. */
const ignore = (): void => {};

/** Copies as many of the newest as fit. */
export const saveCopies = guarded((batches: StoredBatch[]): void => {
  let room = MOST_BYTES;
  for (const batch of batches.reverse()) {
    room -= batch.bytes;
    if (room < 0) localStorage.removeItem(PREFIX + batch.key);
    else localStorage.setItem(PREFIX + batch.key, JSON.stringify(batch));
  }
}, ignore);

export const removeCopy = guarded((key: string): void => localStorage.removeItem(PREFIX + key), ignore);

export const readCopies = guarded(
  (): StoredBatch[] =>
    Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX))
      .map((key) => JSON.parse(localStorage[key])),
  ignore,
);
