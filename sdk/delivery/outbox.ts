/**
 * Delivery at least once. Each page load is a stream that numbers its events, and the server keeps one event for each
 * number, so sending again is always safe. Events are packed into batches and stored, and a batch leaves the event store
 * only when the server has acknowledged it.
 *
 * Every request costs money, so where nobody is watching the server asks for a pause after each. Events are held through
 * that pause only while a closing page could still send them all, and the device could keep them if it did not.
 */
import { LEAVE } from "../../core/actions.ts";
import type { ActionEvent } from "../../core/attempt.ts";
import type { EventBatch, StreamEvent } from "../../protocol/attempts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { OnError } from "../guarded.ts";
import type { EventStore, StoredBatch } from "./event-store.ts";
import type { Sender } from "./sender.ts";

export interface Outbox {
  /** Returns the event's time in milliseconds, or nothing where it was not taken. */
  add(event: ActionEvent): number | undefined;
  flush(): Promise<boolean>;
  /** Stores everything, and sends the newest events in a request that outlives the page. */
  sendBeforeClosing(): void;
  close(): Promise<boolean>;
}

/** The most that a crash of the browser can lose. */
const STORE_AFTER_MS = 200;
const SEND_AFTER_MS = 2000;
const LONGEST_WAIT_MS = 30_000;
/** A host waits on `stop` to hand in, so storage that never answers must not hold it up. */
const STORE_WAIT_MS = 5000;
const BATCH_EVENTS = 50;
const REQUEST_BYTES = 60_000;
/** Half of the 64 KiB that a page's keepalive requests share. The rest is for the host to save its answers. */
const CLOSING_BYTES = 32_000;
/** Well inside `CLOSING_BYTES`, so that holding events never leaves a closing page more than it can send. */
const HELD_BYTES = 4000;
const ERASED = 410;
/** Sending the same again would get the same answer. */
const REFUSED = [400, 413, 422];

export function createOutbox(attempt: string, send: Sender, eventStore: EventStore, report: OnError): Outbox {
  const stream = crypto.getRandomValues(new BigUint64Array(2)).join("-");
  const origin = Date.now() - performance.now();
  const now = (): number => Math.round(origin + performance.now());
  let unpacked: StreamEvent[] = [];
  let unsent: StoredBatch[] = [];
  let count = 0;
  let failures = 0;
  let refused = false;
  let erased = false;
  let closed = false;
  let busy = false;
  let draining = Promise.resolve(true);
  let sendTimer: ReturnType<typeof setTimeout> | undefined;
  let sendAt = Infinity;
  let pauseEnds = 0;
  const closing = new Set<StoredBatch>();

  function pack(): void {
    if (!unpacked.length) return;
    const packedAt = Date.now();
    const { size: bytes } = new Blob([JSON.stringify(unpacked)]);
    const key = `${stream}/${unpacked[0].seq}`;
    const batch = { key, attempt, stream, events: unpacked, bytes, packedAt, drift: now() - packedAt };
    unpacked = [];
    unsent.push(batch);
    eventStore.put(batch);
    if (unsent.reduce((sum, { bytes }) => sum + bytes, 0) > HELD_BYTES || !eventStore.isWorking()) sendSoon();
  }

  /** Brings the next send forward, and never puts it off. */
  function sendAfter(delay: number): void {
    if (closed || busy || sendAt <= now() + delay) return;
    clearTimeout(sendTimer);
    sendAt = now() + delay;
    sendTimer = setTimeout(flush, delay);
  }

  /** After a failure the backoff decides, however busy the student is. */
  function sendSoon(): void {
    if (!failures) sendAfter(SEND_AFTER_MS);
  }

  /**
   * The pause runs from the last receipt, and not from the event, so whatever is held goes with a token that the server
   * has just accepted. The end of an item is never held, because a host may then ask which item to give next.
   */
  function scheduleSend({ action }: ActionEvent): void {
    if (action === LEAVE || pauseEnds < now() + SEND_AFTER_MS) sendSoon();
    else if (!failures) sendAfter(pauseEnds - now());
  }

  /** An earlier page load's clock is rebuilt from how far it had drifted from the wall clock at its end. */
  function clockOf(id: string): number {
    if (id === stream) return now();
    const last = unsent.filter((batch) => batch.stream === id).sort((a, b) => b.events[0].seq - a.events[0].seq)[0];
    return Date.now() + last.drift;
  }

  async function deliver(batches: StoredBatch[], isClosing?: boolean): Promise<void> {
    const [{ stream }] = batches;
    const events = batches.flatMap((batch) => batch.events);
    const makeBatch = (): EventBatch => ({ stream, events, sentAt: clockOf(stream) });
    const { status, sendAfterSeconds = 0 } = await send(makeBatch, isClosing);
    pauseEnds = now() + 1000 * sendAfterSeconds;
    if (status === ERASED) {
      erased = true;
      eventStore.remove(unsent);
      unsent = [];
      unpacked = [];
      return;
    }
    const fault = status >= 300 && new Error(`Workings: the server answered ${status}. The events are kept.`);
    if (fault && !REFUSED.includes(status)) throw fault;
    unsent = unsent.filter((batch) => !batches.includes(batch));
    if (!fault) return eventStore.remove(batches);
    // They stay in the store for the next page load, and no longer hold up the rest.
    refused = true;
    report(fault);
  }

  async function drain(): Promise<boolean> {
    clearTimeout(sendTimer);
    sendAt = Infinity;
    busy = true;
    pack();
    try {
      while (unsent.length) await deliver(firstRequest(unsent, REQUEST_BYTES));
      failures = 0;
    } catch (error) {
      failures++;
      report(error);
    }
    busy = false;
    // Jitter keeps a hall of students from all coming back at the same moment.
    if (failures) sendAfter(Math.min(LONGEST_WAIT_MS, 500 * 2 ** failures) * (0.5 + Math.random() / 2));
    else unpacked.forEach(scheduleSend);
    return !failures && !refused;
  }

  function flush(): Promise<boolean> {
    draining = draining.then(drain);
    return draining;
  }

  const recovered = new Promise<void>((resolve) => {
    setTimeout(resolve, STORE_WAIT_MS);
    eventStore.leftovers.then((batches) => {
      unsent.push(...batches);
      if (batches.length) flush();
      resolve();
    });
  });
  const flushAll = (): Promise<boolean> => {
    pack();
    return recovered.then(flush);
  };

  return {
    add(event) {
      if (erased) return;
      if (count >= LIMITS.eventsPerAttempt) {
        if (!refused) report(new Error(`Workings: an attempt holds at most ${count} events. Later ones are dropped.`));
        refused = true;
        return;
      }
      const time = now();
      unpacked.push({ ...event, seq: count++, time });
      if (unpacked.length === 1) setTimeout(pack, STORE_AFTER_MS);
      if (unpacked.length === BATCH_EVENTS) pack();
      scheduleSend(event);
      return time;
    },
    flush: flushAll,
    sendBeforeClosing() {
      pack();
      eventStore.saveBeforeClosing();
      const room = [...closing].reduce((left, batch) => left - batch.bytes, CLOSING_BYTES);
      const newest = unsent.filter((batch) => batch.stream === stream && !closing.has(batch)).reverse();
      if (!newest.length || newest[0].bytes > room) return;
      const batches = firstRequest(newest, room);
      for (const batch of batches) closing.add(batch);
      deliver(batches, true)
        .catch(report)
        .then(() => {
          for (const batch of batches) closing.delete(batch);
        });
    },
    close() {
      closed = true;
      return flushAll().finally(eventStore.close);
    },
  };
}

/** The first batch, and as many more of its stream as fit. */
function firstRequest([first, ...rest]: StoredBatch[], bytes: number): StoredBatch[] {
  let room = bytes - first.bytes;
  const fits = (batch: StoredBatch): boolean => {
    room -= batch.bytes;
    return room >= 0;
  };
  return [first, ...rest.filter((batch) => batch.stream === first.stream && fits(batch))];
}
