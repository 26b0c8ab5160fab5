import { readFile, writeFile } from "node:fs/promises";
import { parse } from "csv-parse/sync";
import { range } from "d3-array";
import { expect, test } from "vitest";
import { estimatesTable } from "../../batch/estimates-table.ts";
import { cutBetweenStudents } from "../../batch/grouped-log.ts";
import { batchKeys } from "../../batch/job.ts";
import { mergeResults } from "../../batch/merge.ts";
import { scoreFiles } from "../../batch/score-files.ts";
import { checkBatch, scoreShard } from "../../batch/shard.ts";
import { splitFiles } from "../../batch/split.ts";
import { createScorer } from "../../core/scorer.ts";
import { logsCsv, outcomesCsv } from "../../formats/logs/write.ts";
import { saveBundle } from "../../runtime/bundle-folder.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { withWorkerPool } from "../../runtime/worker-pool.ts";
import { folderStore } from "../../store/folder.ts";
import { simulate } from "../../training/simulate/simulate.ts";
import { smallBundle } from "../support/bundle.ts";
import { workings } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

const scratch = scratchFolder();
const { bundle } = await smallBundle();
const { attempts } = simulate({
  students: 60,
  items: 4,
  firstStudent: 1000,
  edits: [{ items: ["Q2"], reordered: true }],
});

async function files() {
  const paths = { logs: scratch.path("logs.csv"), outcomes: scratch.path("outcomes.csv") };
  await writeFile(paths.logs, logsCsv(attempts));
  await writeFile(paths.outcomes, outcomesCsv(attempts));
  return paths;
}

async function scored(options) {
  const out = scratch.path("scores.csv");
  const summary = await scoreFiles(bundle, await files(), { out, ...options });
  return { ...summary, rows: parse(await readFile(out), { columns: true }) };
}

test("a changed item is named and not trusted, in memory and in every shard alike", async () => {
  const { changedItems, notes, rows } = await scored();
  expect(changedItems).toEqual(["Q2"]);
  expect(notes.at(-1)).toMatch(/^Item Q2 has changed.*options have been reordered/);
  expect(rows[0].changed).toBe("Q2");

  const store = folderStore(scratch.path("store"));
  const job = { folder: "job/", format: "csv" };
  const scorer = await createScorer(bundle, await loadOnnxRuntime());
  // Each shard alone is too small to judge any item by.
  await splitFiles(store, job, await files(), 0, { shards: 8 });
  await Promise.all(range(8).map((shard) => scoreShard(store, job, shard, scorer)));
  expect((await mergeResults(store, job)).changedItems).toEqual(["Q2"]);
  const sharded = parse(Buffer.from((await store.get(batchKeys(job).results)).body), { columns: true });
  const brief = (all) =>
    all.map(({ student, ability, changed }) => [student, Number(ability).toFixed(3), changed]).sort();
  expect(brief(sharded)).toEqual(brief(rows));
});

test("the sample of a log that is read in place comes from all over it", async () => {
  const early = simulate({ students: 1500, items: 4, firstStudent: 2000 }).attempts;
  const late = range(2500).map((copy) => ({ ...attempts[copy % attempts.length], student: `late${copy}` }));
  const text = [...logsCsv([...early, ...late])].join("");
  const paths = {
    logs: scratch.write("late.csv", text),
    outcomes: scratch.write("late-outcomes.csv", [...outcomesCsv([...early, ...late])].join("")),
  };
  const store = folderStore(scratch.path("late-store"));
  const job = { folder: "job/", format: "csv" };
  const inPlace = (head, shards) =>
    withWorkerPool(1, (threads) => cutBetweenStudents({ head, size: text.length, reading: {} }, shards, threads));
  const { plan } = await splitFiles(store, job, paths, 0, { shards: 1, inPlace });
  expect(plan.sources[0].pieces).toBeDefined();
  expect((await checkBatch(store, job, await createScorer(bundle, await loadOnnxRuntime()))).named).toContain("Q2");
});

test("without the check only the bank's edits count, and a new version may have a new maximum", async () => {
  const { changedItems, rows } = await scored({
    check: false,
    reading: { bank: [{ item: "Q1", version: "2", max: 9 }] },
  });
  expect([changedItems, rows[0].changed]).toEqual([["Q1"], "Q1"]);
});

test("workings check prints each item, and why it has changed", async () => {
  const { logs, outcomes } = await files();
  await saveBundle(bundle, scratch.path("model"));
  const { stdout } = await workings(["check", scratch.path("model"), "--logs", logs, "--outcomes", outcomes, "--json"]);
  expect(JSON.parse(stdout).items.map(({ id, changed, reasons }) => [id, changed, reasons.length])).toEqual(
    ["Q1", "Q2", "Q3", "Q4"].map((id) => [id, id === "Q2", Number(id === "Q2")]),
  );
});

test("a large bank's CSV lists each attempt's items in a few cells", () => {
  const manifest = { marks: { items: range(5000).map((n) => ({ id: `Q${n}`, scoreValues: [0, 1] })) } };
  const { header, lines } = estimatesTable("csv", manifest, []);
  const line = (one) => lines([one]).toString();
  const items = { Q7: { pCorrect: 0.25 }, Q4000: { pCorrect: 0.5, changed: true } };
  const [row] = parse(header + line({ student: "s", model: "m", items }), { columns: true });
  expect(row).toMatchObject({ items: "Q7;Q4000", items_p_correct: "0.250000;0.500000", changed: "Q4000" });
  expect(Object.keys(row).length).toBeLessThan(20);
});
