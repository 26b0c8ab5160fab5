/**
 * The API on a small bank and on a large one, with imported item parameters and random marks. The app is in this process,
 * on a store in memory, so times are its own CPU time and calls are what S3 would be sent.
 */
import { randomUUID } from "node:crypto";
import { range } from "d3-array";
import { randomLcg } from "d3-random";
import { createApp } from "../functions/app.ts";
import { createClient } from "../sdk/client/index.ts";
import { memoryStore } from "../test/support/memory-store.ts";
import { train } from "../training/train.ts";
import { printRow, timed } from "./table.ts";

const quick = process.argv.includes("--quick");
const STUDENTS = quick ? 100 : 1000;
const FORM = 30;

for (const size of [250, 5000]) await measure(size);

async function measure(size: number): Promise<void> {
  const random = randomLcg(1);
  const store = memoryStore();
  const key = randomUUID();
  const apiKeys = [{ tenant: "school", key }];
  const app = createApp({ store, secret: randomUUID(), apiKeys, sideThreads: false, checks: "scheduled" });
  const host = createClient({ url: "http://127.0.0.1", token: key, fetch: app.request });
  const bank = range(size).map((n) => {
    return { item: `Q${n}`, max: 1, version: "1", parameters: { a: 0.7 + random(), b: [4 * random() - 2] } };
  });
  await host.putBank("maths", bank);
  await host.publishModel({ bank: "maths" }, await train([], { bank }));
  await host.putTest({ test: "fixed", bank: "maths" });
  await host.putTest({ test: "adaptive", bank: "maths", adaptive: { maxExposure: 0.3, maxItems: FORM } });
  const report = async (figure: string, times: number, work: () => Promise<unknown>): Promise<void> => {
    store.calls = [];
    const { cpuSeconds } = await timed(work);
    const cost = `${((1000 * cpuSeconds) / times).toFixed(2)} ms of CPU, ${(store.calls.length / times).toFixed(1)} store calls`;
    printRow(`API, bank of ${size.toLocaleString("en")}: ${figure}`, cost);
  };

  const ids: string[] = [];
  for (const n of range(STUDENTS)) {
    const first = Math.floor(random() * (size - FORM));
    const items = bank.slice(first, first + FORM).map(({ item }) => item);
    const { id } = await host.startAttempt({ test: "fixed", student: `s${n}`, items });
    await host.updateAttempt(id, { marks: Object.fromEntries(items.map((item) => [item, Math.round(random())])) });
    await host.finishAttempt(id);
    await host.readEstimate(id);
    ids.push(id);
  }
  await report(`a warm estimate of ${FORM} marks`, ids.length, async () => {
    for (const id of ids) await host.readEstimate(id);
  });
  const bytes = JSON.stringify(await host.readEstimate(ids[0])).length;
  printRow(`API, bank of ${size.toLocaleString("en")}: that estimate's size`, `${(bytes / 1000).toFixed(1)} KB`);
  await report("an attempt in the feed", ids.length, async () => {
    for (let page = await host.readFeed(); page.more; ) page = await host.readFeed(page.cursor);
  });
  await report("an adaptive step, which is an estimate and a mark", (STUDENTS / 10) * FORM, async () => {
    for (const n of range(STUDENTS / 10)) {
      const { id } = await host.startAttempt({ test: "adaptive", student: `s${n}` });
      for (const _ of range(FORM)) {
        const { next } = await host.readEstimate(id);
        await host.updateAttempt(id, { marks: { [next?.item as string]: Math.round(random()) } });
      }
    }
  });
}
