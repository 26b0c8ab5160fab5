/**
 * The events of an attempt that this page did not record: those that an earlier load left unsent, and those of other
 * tabs. Scoring on the device needs them. They are held in memory, so nothing stays on the device once it is delivered.
 */
import type { EventStore, StoredBatch } from "./event-store.ts";

export interface OtherPages {
  /** By key. */
  batches: Map<string, StoredBatch>;
  /** Adds what the store holds, and gives a store that also tells the other tabs of each batch. */
  join(store: EventStore): EventStore;
}

/** One for each attempt in a page, whose capture and scorer may come from different bundles. */
export function otherPages(attempt: string): OtherPages {
  const name = `workings ${attempt}`;
  const page = globalThis as Record<symbol, OtherPages>;
  page[Symbol.for(name)] ??= listen(new BroadcastChannel(name));
  return page[Symbol.for(name)];
}

function listen(channel: BroadcastChannel): OtherPages {
  const batches = new Map<string, StoredBatch>();
  const own: StoredBatch[] = [];
  const add = (heard: StoredBatch[]): void => {
    for (const batch of heard) batches.set(batch.key, batch);
  };
  // A page that has just loaded sends null, and each of the others answers with all that it has recorded.
  channel.onmessage = ({ data }) => (data ? add(data) : channel.postMessage(own));
  channel.postMessage(null);
  return {
    batches,
    join(store) {
      store.leftovers.then(add);
      return {
        ...store,
        put(batch) {
          store.put(batch);
          own.push(batch);
          channel.postMessage([batch]);
        },
      };
    },
  };
}
