/**
 * What 10,000 simulated 30-item attempts cost on AWS, by the prices in docs/deployment.md. The SDK's own outbox decides
 * the batches, and the app's store calls are counted. Each request meets a new app, as if on a cold Lambda.
 */
import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sum } from "d3-array";
import { createApp } from "../functions/app.ts";
import { openBundle } from "../runtime/bundle-folder.ts";
import { createClient } from "../sdk/client/index.ts";
import { folderStore } from "../store/folder.ts";
import type { ObjectStore } from "../store/object-store.ts";
import { sitVirtually } from "../test/sdk/virtual-sitting.ts";
import { simulate } from "../training/simulate/simulate.ts";
import { printRow } from "./table.ts";

const SAMPLE = process.argv.includes("--quick") ? 5 : 50;
const ATTEMPTS = 10_000;
/** Dollars for one of each. A call is the gateway, Lambda's request, 100 ms at 1,769 MB, and 700 bytes of log. */
const PRICES = { calls: 1e-6 + 0.2e-6 + 0.1 * (1769 / 1024) * 0.0000167 + 700 * 0.5e-9, writes: 5e-6, reads: 0.4e-6 };

const folder = await mkdtemp(join(tmpdir(), "workings-bench-"));
const store = folderStore(folder);
const key = randomUUID();
const settings = {
  secret: randomUUID(),
  apiKeys: [{ tenant: "bench", key }],
  sideThreads: false,
  checks: "scheduled" as const,
};
let counts = { calls: 0, writes: 0, reads: 0 };

function countingStore(): ObjectStore {
  const counted = Object.entries(store).map(([name, method]) => [
    name,
    (...args: unknown[]) => {
      counts[["get", "head", "read"].includes(name) ? "reads" : "writes"]++;
      return method.apply(store, args);
    },
  ]);
  return Object.fromEntries(counted);
}

const host = createClient({
  url: "",
  token: key,
  fetch(url, init) {
    counts.calls++;
    return createApp({ ...settings, store: countingStore() }).request(url, init);
  },
});

try {
  // Which model it is changes no count.
  const bundle = await openBundle(join(import.meta.dirname, "../test/fixtures/version-1/bundle"));
  for (const test of ["unwatched", "watched"]) {
    await host.publishModel(test, bundle);
    counts = { calls: 0, writes: 0, reads: 0 };
    for (const { student, events, marks } of simulate({ students: SAMPLE, items: 30 }).attempts) {
      const { id } = await host.startAttempt({ test, student, cohort: "C1" });
      const { sendAfterSeconds } = await host.appendEvents(id, { stream: "page", events: [] });
      const log = events.map((event) => ({ ...event, time: (event.time ?? 0) - (events[0].time ?? 0) }));
      const sent = await sitVirtually(log, { sendAfterSeconds: () => (test === "watched" ? 2 : sendAfterSeconds) });
      for (const { stream, events: batch } of sent) await host.appendEvents(id, { stream, events: batch });
      await host.updateAttempt(id, { marks: Object.fromEntries(Object.keys(marks ?? {}).map((item) => [item, 0])) });
      await host.readEstimate(id);
    }
    const each = (what: keyof typeof counts): number => counts[what] / SAMPLE;
    const dollars = ATTEMPTS * sum(["calls", "writes", "reads"] as const, (what) => each(what) * PRICES[what]);
    printRow(
      `10,000 ${test} attempts on AWS, each ${each("calls")} calls, ${each("writes")} PUT or LIST, ${each("reads")} GET`,
      `$${dollars.toFixed(2)}`,
      "",
      test === "watched" ? "" : "<= $8",
    );
  }
} finally {
  await rm(folder, { recursive: true });
}
