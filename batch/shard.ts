/** The second step, run once or more for each shard, on a thread, a Lambda or a GPU machine. */
import type { Attempt } from "../core/attempt.ts";
import type { Scorer } from "../core/scorer.ts";
import { ReadDiagnostics } from "../formats/logs/diagnostics.ts";
import type { ObjectStore } from "../store/object-store.ts";
import { checkSample, evenlySpread, type SampleCheck, sampleSize } from "./check-sample.ts";
import { estimatesTable } from "./estimates-table.ts";
import { type BatchJob, batchKeys, readPlan } from "./job.ts";
import { type ScoredShard, type SplitPlan, sampleChecks, scoredShards } from "./records.ts";
import { linesWithout } from "./result-lines.ts";
import type { ShardPart } from "./row-blocks.ts";
import { isNamedAfterStudent, rowStudents } from "./row-students.ts";
import { impersonal, modelItems, scoredLines, scoringReader } from "./scoring.ts";
import { groupsOf, isInPlace } from "./shard-inputs.ts";
import { forEachRow, readParts } from "./shard-rows.ts";
import { GROUPS_A_SHARD } from "./sizes.ts";
import { whyUseless } from "./useless-input.ts";

/** A file with no readable row would otherwise be sampled to its end. */
const ENOUGH_BAD_ROWS = 100_000;

/** Does nothing if the shard is already scored, unless by a release that wrote other columns. */
export async function scoreShard(store: ObjectStore, job: BatchJob, shard: number, scorer: Scorer): Promise<void> {
  const keys = batchKeys(job);
  const plan = await readPlan(store, job);
  if (!(shard >= 0 && shard < plan.shards)) throw new RangeError(`The job has no shard ${shard}.`);
  const { id: model, manifest } = scorer.bundle;
  const table = estimatesTable(job.format, manifest, plan.keyParts);
  if ((await scoredShards.read(store, keys.scoredShard(shard)))?.value.header === table.header) return;

  const { changed } = await checkBatch(store, job, scorer);
  // The etag is taken before the rows are read: see erase.ts.
  let etag = (await store.head(keys.estimates(shard)))?.etag;
  const diagnostics = new ReadDiagnostics(!job.strict);
  const parts = await readParts(store, job, plan, shard);
  const read = scoringReader(manifest, job, diagnostics);
  let attempts = 0;
  async function* groups(): AsyncGenerator<Attempt[]> {
    for (const inputs of groupsOf(plan, shard, parts)) {
      const group = await read(inputs);
      attempts += group.length;
      yield group;
    }
  }
  const scored = scoredLines(groups(), scorer, table, { ...job, changed }, diagnostics);
  let lines: Uint8Array = Buffer.concat(await Array.fromAsync(scored));
  while (!(await store.putIf(keys.estimates(shard), lines, etag))) {
    etag = (await store.head(keys.estimates(shard)))?.etag;
    // Scoring afresh could lose a race with a run of erasures for ever. Dropping their lines is quick.
    const remaining = studentsIn(job, plan, await readParts(store, job, plan, shard));
    const erased = studentsIn(job, plan, parts).difference(remaining);
    lines = linesWithout(lines, job.format, (student) => erased.has(student));
  }
  await scoredShards.put(store, keys.scoredShard(shard), {
    model,
    header: table.header,
    attempts,
    messages: impersonal(diagnostics.messages),
    rejected: withoutStudentsNames(diagnostics, job, plan),
  });
}

/**
 * Checks the first shards, which are a fair sample since students are dealt to them from all over the input. The first result to be stored stands,
 * so every shard distrusts the same items. Call it once before the shards are scored, or each will do the work.
 */
export async function checkBatch(store: ObjectStore, job: BatchJob, scorer: Scorer): Promise<SampleCheck> {
  const key = batchKeys(job).check;
  const stored = await sampleChecks.read(store, key);
  if (stored) return stored.value;
  const plan = await readPlan(store, job);
  const { manifest } = scorer.bundle;
  let attempts: Attempt[] = [];
  // Bad rows are reported when their shard is scored.
  const diagnostics = new ReadDiagnostics(true);
  const read = scoringReader(manifest, job, diagnostics);
  const needsMore = (): boolean =>
    job.check !== false &&
    attempts.length < sampleSize(manifest, attempts) &&
    diagnostics.rejected.length < ENOUGH_BAD_ROWS;
  for (let shard = 0; shard < plan.shards && needsMore(); shard++) {
    for (const inputs of groupsOf(plan, shard, await readParts(store, job, plan, shard))) {
      if (!isInPlace(plan) && !needsMore()) break;
      const group = await read(inputs);
      // A piece of a log holds neighbours, perhaps of one school or one day, so each gives only its share.
      const share = isInPlace(plan) ? Math.ceil(sampleSize(manifest, group) / GROUPS_A_SHARD) : group.length;
      attempts = attempts.concat(evenlySpread(group, share));
    }
  }
  const check = await checkSample(scorer, attempts, job);
  const sample = { sources: plan.sources, attempts, diagnostics, known: modelItems(manifest), changed: check.named };
  if (job.check !== false) check.useless = whyUseless(sample);
  return (await store.putIf(key, sampleChecks.serialise(check), undefined)) ? check : checkBatch(store, job, scorer);
}

function studentsIn(job: BatchJob, { sources }: SplitPlan, parts: ShardPart[]): Set<string> {
  const readers = sources.map((source) => rowStudents(source, job.reading));
  const students = new Set<string>();
  forEachRow(parts, (source, { cells }) => students.add(readers[source].studentOf(cells)));
  return students;
}

function withoutStudentsNames({ rejected }: ReadDiagnostics, job: BatchJob, plan: SplitPlan): ScoredShard["rejected"] {
  if (rejected.length === 0) return rejected;
  const numbers = new Map(
    plan.sources.flatMap((source, index) => (isNamedAfterStudent(source, job.reading) ? [[source.name, index]] : [])),
  );
  return rejected.map((row) => ({ ...row, file: numbers.get(row.file) ?? row.file }));
}
