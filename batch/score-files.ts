/** Scores files on this machine: in memory if they are small, and otherwise in shards on worker threads. */
import { hash } from "node:crypto";
import { createReadStream, rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Bundle } from "../core/bundle.ts";
import type { ChangedItem } from "../core/check/result.ts";
import { InputError, isInputError } from "../core/errors.ts";
import { wordMessage } from "../core/messages/index.ts";
import { libraryOptions } from "../core/messages/options.ts";
import type { OnProgress } from "../core/progress.ts";
import { createScorer } from "../core/scorer.ts";
import { keyPartsOf } from "../formats/logs/assemble.ts";
import { ReadDiagnostics } from "../formats/logs/diagnostics.ts";
import { type InputFiles, withOpenInputs } from "../formats/logs/open.ts";
import type { ReadOptions } from "../formats/logs/options.ts";
import { noAttemptsError } from "../formats/logs/read.ts";
import type { FileInput } from "../formats/table/source.ts";
import { type Device, loadOnnxRuntime } from "../runtime/onnx.ts";
import { checkSample } from "./check-sample.ts";
import { estimatesTable, type ResultFormat } from "./estimates-table.ts";
import type { ScoringOptions } from "./job.ts";
import { checkOutputs, describeInput, kindOf, type LocalFile, writeOutput } from "./local-files.ts";
import type { BatchTotals, MergedResults } from "./merge.ts";
import type { PlannedSource } from "./records.ts";
import { listedRejections, modelItems, rejectedCsv, rejectionsCut, scoredLines, scoringReader } from "./scoring.ts";
import { whyUseless } from "./useless-input.ts";

export interface ScoreFilesOptions {
  /** A path, written only once every estimate is made, or a stream such as standard output. */
  out: string | NodeJS.WritableStream;
  /** By default JSON Lines if `out` ends in `.jsonl`, and otherwise CSV. */
  format?: ResultFormat;
  /** A path to list rows that cannot be read in. Without it, such a row is an `InputError`. */
  rejected?: string;
  /** How to read files that are not in the plain layout. */
  reading?: ReadOptions;
  /** Use nothing after this many minutes of each attempt, and no marks. */
  minutes?: number;
  /** Items already known to have changed. The bank goes in `reading`. */
  changed?: ChangedItem[];
  /** Whether to look for changed items in a sample of the input first, and not trust them. True by default. */
  check?: boolean;
  /** `cpu` by default. */
  device?: Device;
  /** Workers for a large input. By default one for each 128 MB of it, and at most one a core and one for each GB of memory. */
  threads?: number;
  onProgress?: OnProgress;
}

export interface BatchSummary extends BatchTotals {
  /** The messages in English. */
  notes: string[];
}

export interface PathsToScore {
  logs?: string | string[];
  /** Several are the papers, tiers or classes of one exam. */
  marks?: string | string[];
  /** Only its item scores, choices and how each test was sat are used. */
  outcomes?: string | string[];
  covariates?: string | string[];
}

/** Below this much text, starting threads and writing shards would cost more than they save. */
const SMALL_INPUT_BYTES = 16e6;
/** So few are scored before a progress bar could be read. */
const FEW_ATTEMPTS = 1000;

/**
 * Writes an estimate for each attempt in the files. A large input is scored on worker threads, and if the run is killed
 * it goes on from where it stopped when it is repeated with the same `out`.
 *
 * @param paths At least one of logs, marks, outcomes and covariates.
 * @returns How many attempts were scored and rows rejected, the items that have changed, and notes on what was read and left out.
 * @throws InputError where a file cannot be read, an output would overwrite an input, or the device is missing. With
 * `check`, also where the files hold nothing to score, are mostly unreadable, or are another test's. Without
 * `rejected`, also at the first row that cannot be read, and where the model refuses every attempt.
 * @example
 * const { attempts, notes } = await scoreFiles(await openBundle("model"), { logs: "logs.csv.gz" }, { out: "scores.csv" });
 */
export async function scoreFiles(
  bundle: Bundle,
  paths: PathsToScore,
  options: ScoreFilesOptions,
): Promise<BatchSummary> {
  const { out, rejected, reading, minutes, changed, check } = options;
  const format = options.format ?? (typeof out === "string" && /\.(jsonl|ndjson)$/i.test(out) ? "jsonl" : "csv");
  const scoring: ScoringOptions = { format, reading, minutes, changed, check, strict: rejected === undefined };
  const names = [
    ...new Set([paths.logs ?? [], paths.marks ?? [], paths.outcomes ?? [], paths.covariates ?? []].flat()),
  ];
  const files = await Promise.all(names.map(describeInput));
  await checkOutputs([out, rejected], files);
  const deliver = async ({ results, rejectedRows }: Omit<MergedResults, "totals">): Promise<void> => {
    await writeOutput(out, results);
    if (rejected !== undefined) await writeOutput(rejected, [rejectedCsv(rejectedRows)]);
  };
  const isSmall = files.reduce((bytes, file) => bytes + file.textBytes, 0) < SMALL_INPUT_BYTES;
  const run = { bundle, paths, files, scoring, options, deliver };
  const totals = await (isSmall ? scoreInMemory(run) : scoreInShards(run));
  return { ...totals, notes: totals.messages.map((message) => wordMessage(message, libraryOptions)) };
}

interface ScoringRun {
  bundle: Bundle;
  paths: PathsToScore;
  files: LocalFile[];
  scoring: ScoringOptions;
  options: ScoreFilesOptions;
  deliver(outputs: Omit<MergedResults, "totals">): Promise<void>;
}

async function scoreInMemory({ bundle, paths, scoring, options, deliver }: ScoringRun): Promise<BatchTotals> {
  const diagnostics = new ReadDiagnostics(!scoring.strict);
  const reading = scoring.reading ?? {};
  const known = modelItems(bundle.manifest);
  const { attempts, keyParts, sources } = await withOpenInputs(paths, reading, diagnostics, async (inputs) => ({
    attempts: await scoringReader(bundle.manifest, scoring, diagnostics)(inputs),
    keyParts: keyPartsOf(inputs, reading),
    sources: inputs.logs.map(
      (log): PlannedSource => ({ role: "logs", name: log.name, head: "columns" in log ? log : undefined }),
    ),
  }));
  if (scoring.strict && attempts.length === 0) throw noAttemptsError(diagnostics);
  const table = estimatesTable(scoring.format, bundle.manifest, keyParts);
  const scorer = await createScorer(bundle, await loadOnnxRuntime(options.device));
  async function* results(changed: ChangedItem[]): AsyncGenerator<string | Buffer> {
    // The header waits for the first estimates, so that a refusal prints nothing.
    let header = table.header;
    const onScored = (done: number): void => {
      if (attempts.length > FEW_ATTEMPTS) options.onProgress?.("Scoring", done, attempts.length);
    };
    for await (const lines of scoredLines([attempts], scorer, table, { ...scoring, changed }, diagnostics, onScored)) {
      yield* [header, lines];
      header = "";
    }
    yield header;
  }
  try {
    const { changed, named, messages } = await checkSample(scorer, attempts, scoring);
    const useless = scoring.check !== false && whyUseless({ sources, attempts, diagnostics, known, changed: named });
    if (useless) throw new InputError(useless);
    await deliver({ results: results(changed), rejectedRows: listedRejections(diagnostics.rejected) });
    const totals = { attempts: attempts.length, rejected: diagnostics.rejected.length, changedItems: named };
    return { ...totals, messages: [...diagnostics.messages, ...rejectionsCut(totals.rejected), ...messages] };
  } finally {
    await scorer.release();
  }
}

async function scoreInShards({ bundle, paths, files, scoring, options, deliver }: ScoringRun): Promise<BatchTotals> {
  const { runOnThreads } = await import("./on-threads.ts");
  const { out, device } = options;
  const resumable = typeof out === "string" && (await kindOf(out)) !== "stream";
  const workFolder = resumable
    ? join(dirname(out), `.${basename(out)}.shards`)
    : await mkdtemp(join(tmpdir(), "workings-shards-"));
  const removeNow = (): void => rmSync(workFolder, { recursive: true, force: true, maxRetries: 3 });
  if (!resumable) process.once("exit", removeNow);
  // Shards are reused only for the very same files, model and options. A pipe or a folder may have changed unseen.
  const unseen = files.some((file) => file.kind !== "file") ? crypto.randomUUID() : "";
  const job = { ...scoring, folder: `${hash("sha256", JSON.stringify([bundle.id, paths, files, scoring, unseen]))}/` };
  const tables = files.filter((file) => file.isTable && ![paths.marks].flat().includes(file.path));
  try {
    const inputs = withReadProgress(paths, tables, options.onProgress);
    const merged = await runOnThreads({ workFolder, job, bundle, device }, inputs, tables, options);
    await deliver(merged);
    removeNow();
    return merged.totals;
  } catch (error) {
    if (!resumable || isInputError(error)) removeNow();
    throw error;
  } finally {
    process.off("exit", removeNow);
  }
}

function withReadProgress(paths: PathsToScore, tables: LocalFile[], onProgress?: OnProgress): InputFiles {
  const total = tables.reduce((bytes, file) => bytes + file.size, 0);
  let read = 0;
  async function* content(path: string): AsyncGenerator<Uint8Array> {
    for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) {
      read += chunk.length;
      onProgress?.("Splitting by student", read, total);
      yield chunk;
    }
  }
  const watched = (path: string): FileInput =>
    tables.some((table) => table.path === path) ? { name: path, content: content(path) } : path;
  const each = (given: string | string[] = []): FileInput[] => [...new Set([given].flat())].map(watched);
  return {
    logs: each(paths.logs),
    marks: paths.marks,
    outcomes: each(paths.outcomes),
    covariates: each(paths.covariates),
  };
}
