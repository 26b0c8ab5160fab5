/** The SDK's real outbox, on a clock that skips ahead, so that a half-hour attempt takes a millisecond. */
import { mock } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import type { ActionEvent } from "../../core/attempt.ts";
import type { EventBatch } from "../../protocol/attempts.ts";
import { createOutbox } from "../../sdk/delivery/outbox.ts";

export interface SentBatch extends EventBatch {
  /** Seconds since the page loaded. */
  at: number;
  closing: boolean;
}

interface Conditions {
  /** What the server's receipt says, by the time in seconds. */
  sendAfterSeconds(at: number): number | undefined;
  storageWorks?: boolean;
}

/** Plays events at their times in seconds, closes the page straight after the last, and returns what was sent. */
export async function sitVirtually(events: ActionEvent[], conditions: Conditions): Promise<SentBatch[]> {
  const { sendAfterSeconds, storageWorks = true } = conditions;
  const sent: SentBatch[] = [];
  mock.timers.enable({ apis: ["setTimeout", "Date"] });
  mock.method(performance, "now", () => Date.now());
  try {
    const outbox = createOutbox(
      "attempt",
      async (batch, closing = false) => {
        const at = Date.now() / 1000;
        sent.push({ ...batch(), at, closing });
        return { status: 200, sendAfterSeconds: sendAfterSeconds(at) };
      },
      {
        leftovers: Promise.resolve([]),
        isWorking: () => storageWorks,
        put() {},
        saveBeforeClosing() {},
        remove() {},
        close() {},
      },
      (error) => {
        throw error;
      },
    );
    for (const { time = 0, ...event } of events) {
      while (Date.now() < Math.round(1000 * time)) {
        mock.timers.tick(Math.min(500, Math.round(1000 * time) - Date.now()));
        await settle();
      }
      outbox.add(event);
    }
    outbox.sendBeforeClosing();
    return sent;
  } finally {
    mock.reset();
  }
}
