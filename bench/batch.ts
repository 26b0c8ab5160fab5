/**
 * `workings score` on shuffled logs of one item, beside a pandas and ONNX Runtime script that gives the same estimates on
 * the same cores. The attempts are simulated, or are those of a folder's events.csv and outcomes.csv, copied under new
 * ids. Needs `npm run build`, GNU time, 3 GB of temporary disk, and a `PYTHON` with pandas and onnxruntime.
 *
 *   node --conditions=workings-source bench/batch.ts [FOLDER] [--quick]
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { max, shuffler } from "d3-array";
import type { LabelledAttempt } from "../core/attempt.ts";
import { indexLayout } from "../core/logs/layout.ts";
import { seededRandom } from "../core/random.ts";
import { formatNumber } from "../core/text.ts";
import { readAttempts } from "../formats/logs/read.ts";
import { streamRows } from "../formats/table/rows.ts";
import { csvLine } from "../formats/table/write.ts";
import { saveBundle } from "../runtime/bundle-folder.ts";
import type { ItemSpec } from "../training/simulate/items.ts";
import { simulate } from "../training/simulate/simulate.ts";
import { train } from "../training/train.ts";
import { measure, memoryText, timeText } from "./processes.ts";
import { printRow } from "./table.ts";

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
const [SMALL, LARGE] = values.quick ? [30_000, 100_000] : [100_000, 1_000_000];
const TOLERANCE = 1e-4;
/** About twenty events an attempt. */
const ITEM: ItemSpec = {
  id: "Q1",
  kind: "extended",
  length: 14,
  maximum: 1,
  topic: "Algebra",
  difficulty: 0,
  tools: ["calculator"],
};

const folder = await mkdtemp(join(tmpdir(), "workings-bench-"));
const [model, tokens, logs, ours, theirs] = ["model", "tokens.json", "logs.csv", "ours.csv", "theirs.csv"].map((name) =>
  join(folder, name),
);
const score = [join(import.meta.dirname, "../dist/cli/bin.js"), "score", model, "--logs", logs, "--out", ours];
const peer = [join(import.meta.dirname, "peers/batch.py"), model, tokens, logs, theirs, String(availableParallelism())];

async function baseAttempts([data]: string[]): Promise<LabelledAttempt[]> {
  if (data)
    return (await readAttempts({ logs: join(data, "events.csv"), outcomes: join(data, "outcomes.csv") })).attempts;
  const { attempts } = simulate({ students: 10_000, items: [ITEM], minutes: Number.POSITIVE_INFINITY });
  return attempts.map(({ student, events, marks }) => ({ student, events, marks }));
}

/** Writes `count` attempts with all of their rows in random order, and returns how many rows there are. */
async function writeShuffled(attempts: LabelledAttempt[], count: number): Promise<number> {
  const lines = attempts.map(({ student, events }) =>
    events.map(({ item, action, time }) => csvLine([student, item, action, time])),
  );
  const all = lines.flat();
  const rest = lines.slice(0, count % lines.length).flat().length;
  const order = new Uint32Array(Math.floor(count / lines.length) * all.length + rest).map((_, row) => row);
  shuffler(seededRandom(1))(order);
  function* text(): Generator<string> {
    yield "student,item,action,time\n";
    for (let start = 0; start < order.length; start += 10_000) {
      const rows = order.subarray(start, start + 10_000);
      yield Array.from(rows, (row) => `${Math.floor(row / all.length)}-${all[row % all.length]}`).join("");
    }
  }
  await writeFile(logs, text(), { flush: true });
  return order.length;
}

async function chancesIn(path: string): Promise<Map<string, number>> {
  const chances = new Map<string, number>();
  let column = -1;
  for await (const rows of (await streamRows(path)).batches) {
    for (const { cells } of rows) {
      if (column < 0) column = cells.findIndex((name) => name.endsWith("_p_correct"));
      else chances.set(cells[0], Number(cells[column]));
    }
  }
  return chances;
}

async function compareEstimates(): Promise<void> {
  const own = await chancesIn(ours);
  const other = await chancesIn(theirs);
  const gaps = Array.from(other, ([student, chance]) =>
    Math.abs(chance - (own.get(student) ?? Number.POSITIVE_INFINITY)),
  );
  const agreeing = gaps.filter((gap) => gap <= TOLERANCE).length;
  printRow(
    `Estimates within ${TOLERANCE} of the peer's`,
    `${formatNumber(agreeing)} of ${formatNumber(own.size)}; largest gap ${max(gaps)?.toPrecision(2)}`,
  );
}

async function isSameAfterKill(seconds: number): Promise<boolean> {
  const expected = await readFile(ours);
  await rm(ours);
  const child = spawn(process.execPath, score, { stdio: "ignore" });
  const exited = once(child, "exit");
  await sleep(seconds * 600);
  child.kill("SIGKILL");
  await exited;
  await measure(process.execPath, score);
  return expected.equals(await readFile(ours));
}

try {
  const attempts = await baseAttempts(positionals);
  const bundle = await train(attempts);
  await saveBundle(bundle, model);
  await writeFile(tokens, JSON.stringify(bundle.manifest.logs && indexLayout(bundle.manifest.logs.layout).tokens));
  await writeShuffled(attempts, SMALL);
  const small = await measure(process.execPath, score);
  const isSame = await isSameAfterKill(small.seconds);
  const events = await writeShuffled(attempts, LARGE);
  const large = await measure(process.execPath, score);
  const python = await measure(process.env.PYTHON ?? "python3", peer);

  const what = `${formatNumber(LARGE)} ${positionals[0] ? "copied" : "simulated"} attempts (${formatNumber(events)} events, shuffled)`;
  printRow(`Scoring ${what}`, timeText(large), `${timeText(python)}, pandas and ONNX Runtime`);
  printRow("Times as fast as the peer", (python.seconds / large.seconds).toFixed(2), "", "≥ 2");
  printRow("Peak memory", memoryText(large), memoryText(python), "< 1.5 GB");
  const perAttempt = large.seconds / LARGE / (small.seconds / SMALL);
  printRow(`Time an attempt, over that at ${formatNumber(SMALL)}`, perAttempt.toFixed(2), "", "about 1 or less");
  await compareEstimates();
  printRow("Output after being killed and run again", isSame ? "identical" : "DIFFERENT", "", "identical");
} finally {
  await rm(folder, { recursive: true, force: true });
}
