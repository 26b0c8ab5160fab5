/** Runs a job's three steps on this machine: the split here, and the shards on worker threads. */
import pLimit from "p-limit";
import type { Bundle } from "../../core/bundle.ts";
import { isInputError } from "../../core/errors.ts";
import type { OnProgress } from "../../core/progress.ts";
import { createScorer, type Scorer } from "../../core/scorer.ts";
import type { InputFiles } from "../../formats/logs/open.ts";
import { type Device, loadOnnxRuntime } from "../../runtime/onnx.ts";
import { withThreads } from "../../runtime/threads.ts";
import { folderStore } from "../store/folder.ts";
import { readJson } from "../store/json.ts";
import { type BatchJob, batchKeys, type Plan } from "./job.ts";
import { type Gathered, gatherResults } from "./merge.ts";
import { scoreShard } from "./shard.ts";
import { splitFiles } from "./split.ts";

export interface LocalJob {
  /** Where the shards are kept. A job that finds its own there goes on from them. */
  workFolder: string;
  job: BatchJob;
  bundle: Bundle;
  device?: Device;
}

const MAX_TRIES = 3;

export async function runOnThreads(
  local: LocalJob,
  files: InputFiles,
  tableBytes: number,
  { threads: count, onProgress }: { threads?: number; onProgress?: OnProgress },
): Promise<Gathered> {
  const store = folderStore(local.workFolder);
  const earlier = await readJson<Plan>(store, batchKeys(local.job).plan);
  const { shards, personalNotes: notes } = earlier
    ? { shards: earlier.value.shards, personalNotes: ["Went on from the shards of an unfinished run."] }
    : await splitFiles(store, local.job, files, tableBytes, {});
  let done = 0;
  onProgress?.("Scoring", done, shards);
  try {
    await withThreads(count, async (threads) => {
      const limit = pLimit(threads.count);
      const score = async (index: number, tries: number): Promise<void> => {
        try {
          await threads.run({ moduleUrl: import.meta.url, perform: scoreLocalShard }, { ...local, index });
        } catch (error) {
          // The pool replaces a thread that dies.
          if (!isInputError(error) && tries < MAX_TRIES) return score(index, tries + 1);
          limit.clearQueue();
          throw error;
        }
        onProgress?.("Scoring", ++done, shards);
      };
      await limit.map(Array(shards).keys(), (index) => score(index, 1));
    });
  } finally {
    await releaseScorer(local.workFolder);
  }
  const gathered = await gatherResults(store, local.job);
  gathered.summary.notes.unshift(...notes);
  return gathered;
}

/** Each thread keeps its scorer from one shard to the next. */
const scorers = new Map<string, Promise<Scorer>>();

export async function scoreLocalShard({
  workFolder,
  job,
  bundle,
  device,
  index,
}: LocalJob & { index: number }): Promise<void> {
  const scorer = scorers.get(workFolder) ?? loadOnnxRuntime(device).then((runtime) => createScorer(bundle, runtime));
  scorers.set(workFolder, scorer);
  await scoreShard(folderStore(workFolder), job, index, await scorer);
}

/** With one thread the scorer is on this one, which outlives the job. */
async function releaseScorer(workFolder: string): Promise<void> {
  const scorer = await scorers.get(workFolder)?.catch(() => undefined);
  scorers.delete(workFolder);
  await scorer?.release();
}
