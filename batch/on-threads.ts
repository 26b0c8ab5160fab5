/** Runs a job's three steps on this machine's worker threads. */
import { sum } from "d3-array";
import pLimit from "p-limit";
import type { Bundle } from "../core/bundle.ts";
import { InputError, isInputError } from "../core/errors.ts";
import { clamp } from "../core/maths.ts";
import type { Message } from "../core/messages/index.ts";
import type { OnProgress } from "../core/progress.ts";
import { createScorer, type Scorer } from "../core/scorer.ts";
import type { InputFiles } from "../formats/logs/open.ts";
import { nameOf } from "../formats/table/source.ts";
import { type Device, loadOnnxRuntime } from "../runtime/onnx.ts";
import { scoringWorkerCount } from "../runtime/worker-count.ts";
import { type WorkerPool, withWorkerPool } from "../runtime/worker-pool.ts";
import { defineWorkerTasks } from "../runtime/worker-tasks.ts";
import { folderStore } from "../store/folder.ts";
import { cutBetweenStudents } from "./grouped-log.ts";
import { type BatchJob, batchKeys } from "./job.ts";
import type { LocalFile } from "./local-files.ts";
import { collectResults, type MergedResults } from "./merge.ts";
import { splitInParallel } from "./parallel-split.ts";
import { splitPlans } from "./records.ts";
import { checkBatch, scoreShard } from "./shard.ts";
import { weightedBytes } from "./sizes.ts";
import { splitFiles } from "./split.ts";

/** @public Workers look it up by name. */
export const workerTasks = defineWorkerTasks(import.meta.url, { checkLocalBatch, scoreLocalShard });

export interface LocalJob {
  /** Where the shards are kept. A job that finds its own there goes on from them. */
  workFolder: string;
  job: BatchJob;
  bundle: Bundle;
  device?: Device;
}

const RESUMED: Message = { code: "batch-resumed", values: {} };
const MAX_TRIES = 3;
/** Each worker compiles the scorer afresh, which takes about as long as scoring half of this much text. */
const BYTES_A_WORKER = 128e6;

export async function runOnThreads(
  local: LocalJob,
  files: InputFiles,
  tables: LocalFile[],
  { threads: asked, onProgress }: { threads?: number; onProgress?: OnProgress },
): Promise<MergedResults> {
  const { workFolder, job } = local;
  const store = folderStore(workFolder);
  const logs = new Set([files.logs ?? []].flat().map(nameOf));
  const tableBytes = sum(tables, ({ path, textBytes }) =>
    weightedBytes(logs.has(path) ? "logs" : "outcomes", textBytes),
  );
  const count =
    asked ?? clamp(Math.floor(sum(tables, ({ textBytes }) => textBytes) / BYTES_A_WORKER), 1, scoringWorkerCount());
  const { reading = {} } = job;
  // Only such a file can be read from the middle.
  const plainText = (name: string): LocalFile | undefined =>
    reading.encoding || reading.maxBytes
      ? undefined
      : tables.find(({ path, kind, size, textBytes }) => path === name && kind === "file" && textBytes === size);
  const earlier = await splitPlans.read(store, batchKeys(job).plan);
  const splitMessages = await withWorkerPool(count, async (threads) => {
    const { plan, personalMessages } = earlier
      ? { plan: earlier.value, personalMessages: [RESUMED] }
      : await splitFiles(store, job, files, tableBytes, {
          async inPlace(head, shards) {
            const file = plainText(head.name);
            return file && cutBetweenStudents({ head, size: file.size, reading }, shards, threads, onProgress);
          },
          async inParallel(head, source, destination) {
            const file = plainText(head.name);
            return file && splitInParallel(file, { workFolder, head, source, destination }, threads, onProgress);
          },
        });
    await threads.run(workerTasks.checkLocalBatch, local);
    await scoreShards(local, plan.shards, threads, onProgress);
    return personalMessages;
  }).finally(() => releaseScorer(workFolder));
  const merged = await collectResults(store, job);
  return { ...merged, totals: { ...merged.totals, messages: [...splitMessages, ...merged.totals.messages] } };
}

async function scoreShards(
  local: LocalJob,
  shards: number,
  threads: WorkerPool,
  onProgress?: OnProgress,
): Promise<void> {
  const limit = pLimit(threads.count);
  const score = async (index: number, tries: number): Promise<void> => {
    try {
      await threads.run(workerTasks.scoreLocalShard, { ...local, index });
    } catch (error) {
      // The pool replaces a thread that dies.
      if (isInputError(error) || tries === MAX_TRIES) throw error;
      await score(index, tries + 1);
    }
  };
  const failures: unknown[] = [];
  let done = 0;
  onProgress?.("Scoring", done, shards);
  // After a failure the shards under way are finished, so that nothing writes to a folder that is being removed.
  await limit.map(Array(shards).keys(), async (index) => {
    if (failures.length > 0) return;
    try {
      await score(index, 1);
      onProgress?.("Scoring", ++done, shards);
    } catch (error) {
      failures.push(error);
    }
  });
  if (failures.length > 0) throw failures[0];
}

/** Each thread keeps its scorer from one shard to the next. */
const scorers = new Map<string, Promise<Scorer>>();

function scorerOf({ workFolder, bundle, device }: LocalJob): Promise<Scorer> {
  const scorer = scorers.get(workFolder) ?? loadOnnxRuntime(device).then((runtime) => createScorer(bundle, runtime));
  scorers.set(workFolder, scorer);
  return scorer;
}

async function checkLocalBatch(local: LocalJob): Promise<void> {
  const { useless } = await checkBatch(folderStore(local.workFolder), local.job, await scorerOf(local));
  if (useless) throw new InputError(useless);
}

async function scoreLocalShard(local: LocalJob & { index: number }): Promise<void> {
  await scoreShard(folderStore(local.workFolder), local.job, local.index, await scorerOf(local));
}

/** With one thread the scorer is on this one, which outlives the job. */
async function releaseScorer(workFolder: string): Promise<void> {
  const scorer = await scorers.get(workFolder)?.catch(() => undefined);
  scorers.delete(workFolder);
  await scorer?.release();
}
