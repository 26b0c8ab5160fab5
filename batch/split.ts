/** The first step: partitions the input's rows into shards by student, in bounded memory and whatever their order. */
import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { InputError } from "../core/errors.ts";
import type { Message } from "../core/messages/index.ts";
import { keyPartsOf, type OpenInputs, type ParsedAttempts } from "../formats/logs/assemble.ts";
import { keyColumns } from "../formats/logs/columns.ts";
import { ReadDiagnostics } from "../formats/logs/diagnostics.ts";
import { covariateFields } from "../formats/logs/fields.ts";
import { logLayout } from "../formats/logs/layout.ts";
import { type InputFiles, withOpenInputs } from "../formats/logs/open.ts";
import type { ReadOptions } from "../formats/logs/options.ts";
import { isGzip } from "../formats/table/source.ts";
import type { Table, TableHead } from "../formats/table/table.ts";
import type { ObjectInfo, ObjectStore } from "../store/object-store.ts";
import type { GroupedLog } from "./grouped-log.ts";
import { type BatchJob, batchKeys, readPlan } from "./job.ts";
import { readInRanges } from "./ranges.ts";
import { type PlannedSource, type SplitPlan, splitPlans } from "./records.ts";
import { canonicalId, type ShardRow } from "./row-blocks.ts";
import { repeatedId, repeatsOf, rowStudents } from "./row-students.ts";
import { impersonal } from "./scoring.ts";
import { type ShardDestination, ShardWriter } from "./shard-writer.ts";
import { shardCount, unzippedSize, weightedBytes } from "./sizes.ts";
import { isDropped, readStoredMarks, sourceOf, startOf } from "./stored-inputs.ts";
import { addStudent, newIdDetector } from "./student-set.ts";
import { subfolders } from "./subfolders.ts";

export interface SplitOptions {
  /** Is given every student who has a row, and the first id of each repeated row of a marks sheet. */
  students?: Set<string>;
  signal?: AbortSignal;
  /** How many shards to make. By default, the input's size decides. */
  shards?: number;
}

/** A file in the store. Its `name` is for messages, and may give a log's item or student. */
export interface StoredInput extends ObjectInfo {
  role: PlannedSource["role"];
  name: string;
}

/** What one thread made of its range of a file. */
export interface WrittenRange {
  writer: string;
  lines: number;
  parts: number[];
}

const ROLES = ["logs", "marks", "outcomes", "covariates"] as const;
const FILES_AT_ONCE = 8;

interface FileSplitOptions extends SplitOptions {
  /** From reading a file earlier. */
  messages?: Message[];
  /** Cuts the only log into pieces that are read in place, or gives `undefined` to have it split. */
  inPlace?(head: TableHead, shards: number): Promise<GroupedLog | undefined>;
  /** Splits a log on several threads, or gives `undefined` to have it split here. */
  inParallel?(head: TableHead, source: number, destination: ShardDestination): Promise<WrittenRange[] | undefined>;
}

/** Splits files that are in the store. Once it has returned they are no longer needed. */
export async function splitStored(
  store: ObjectStore,
  job: BatchJob,
  inputs: StoredInput[],
  options: SplitOptions = {},
): Promise<SplitPlan> {
  let tableBytes = 0;
  const opened = await pLimit(FILES_AT_ONCE).map(inputs, async (input) => {
    const { role, name, size } = input;
    const content = (): AsyncIterable<Uint8Array> => readInRanges(store, input);
    const start = await startOf(content);
    if (isDropped(start)) throw new InputError({ code: "job-upload-dropped", values: { file: name } });
    tableBytes += weightedBytes(role, unzippedSize(size, isGzip(start)));
    return sourceOf(name, start.length === size ? start : content);
  });
  const [logs, [sheet], outcomes, covariates] = ROLES.map((role) => opened.filter((_, at) => inputs[at].role === role));
  const marks = inputs.find(({ role }) => role === "marks");
  const stored = marks && (await readStoredMarks(marks.name, () => readInRanges(store, marks)));
  const files = { logs, marks: stored ?? sheet, outcomes, covariates };
  return (await splitFiles(store, job, files, tableBytes, { ...options, messages: stored?.messages })).plan;
}

/** `tableBytes` is the sum of the files' `weightedBytes`. Notes that may name students are not stored. */
export async function splitFiles(
  store: ObjectStore,
  job: BatchJob,
  files: InputFiles,
  tableBytes: number,
  options: FileSplitOptions,
): Promise<{ plan: SplitPlan; personalMessages: Message[] }> {
  const keys = batchKeys(job);
  const reading = job.reading ?? {};
  // Each run writes apart from any other, and the first to write the plan wins.
  const split = randomUUID();
  const diagnostics = new ReadDiagnostics();
  diagnostics.note(...(options.messages ?? []));
  const plan = await withOpenInputs(files, reading, diagnostics, async (inputs): Promise<SplitPlan> => {
    const ready = [...inputs.logs, inputs.marks].map((input) => (input && "attempts" in input ? input.count : 0));
    const shards =
      options.shards ??
      shardCount(
        // A row of a table of answers makes three events.
        inputs.logs.some((log) => !("attempts" in log) && logLayout(log, reading).answers)
          ? 3 * tableBytes
          : tableBytes,
        ready.reduce((sum, count) => sum + count),
      );
    const written = await writeShards(store, inputs, { job, split, shards, name: "rest" }, options);
    const messages = impersonal(diagnostics.messages);
    const repeats = repeatsOf(
      Array.from(inputs.marks?.attempts ?? [], ({ student }) => student),
      shards,
    );
    return { split, shards, ...written, repeats, keyParts: keyPartsOf(inputs, reading), messages };
  }).catch(async (error) => {
    await store.erase(keys.rows(split));
    throw error;
  });
  await store.putIf(keys.plan, splitPlans.serialise(plan), undefined);
  const winner = await readPlan(store, job);
  await eraseOtherSplits(store, job, winner.split);
  const personalMessages = diagnostics.messages.filter(({ students }) => students);
  return { plan: winner, personalMessages };
}

async function writeShards(
  store: ObjectStore,
  inputs: OpenInputs,
  destination: ShardDestination,
  options: FileSplitOptions,
): Promise<Pick<SplitPlan, "sources" | "parts" | "linesBefore">> {
  const { reading = {} } = destination.job;
  const files = ROLES.flatMap((role) =>
    [inputs[role] ?? []].flat().map((input) => ({ input, source: plannedSource(role, input, reading) })),
  );
  const writer = new ShardWriter(store, destination);
  const partCounts = [writer.parts];
  const linesBefore: SplitPlan["linesBefore"] = {};
  let grouped: GroupedLog | undefined;
  try {
    for (const [index, { input, source }] of files.entries()) {
      const head = source.role === "logs" ? source.head : undefined;
      if (head && inputs.logs.length === 1) {
        grouped = await options.inPlace?.(head, destination.shards);
        source.pieces = grouped?.pieces;
        if (grouped) continue;
      }
      const ranges = head && (await options.inParallel?.(head, index, destination));
      let lines = 0;
      for (const range of ranges ?? []) {
        partCounts.push(range.parts);
        linesBefore[range.writer] = lines;
        lines += range.lines;
      }
      if (ranges) continue;
      const batches = "attempts" in input ? readyRows(input) : input.batches;
      await writeSource(writer, index, batches, source, reading, { ...options, grouped });
    }
    await writer.flush();
  } finally {
    await writer.written();
  }
  const parts = writer.parts.map((_, shard) => partCounts.reduce((sum, counts) => sum + counts[shard], 0));
  return { sources: files.map(({ source }) => source), parts, linesBefore };
}

/** Reads a table's columns as a shard will, so that a wrong header fails here and at once. */
export function plannedSource(
  role: PlannedSource["role"],
  input: Table | ParsedAttempts,
  reading: ReadOptions,
): PlannedSource {
  if ("attempts" in input) return { role, name: input.name, items: input.items };
  const head = { name: input.name, separator: input.separator, headerLine: input.headerLine, columns: input.columns };
  if (role === "logs") logLayout(head, reading);
  if (role === "covariates") covariateFields(head, keyColumns(head, reading, false).used, reading);
  return { role, name: input.name, head };
}

async function writeSource(
  writer: ShardWriter,
  index: number,
  batches: AsyncIterable<ShardRow[]> | Iterable<ShardRow[]>,
  source: PlannedSource,
  reading: ReadOptions,
  { students, signal, grouped }: SplitOptions & { grouped?: GroupedLog },
): Promise<void> {
  const { admit } = rowStudents(source, reading);
  const isNew = newIdDetector();
  const add = (row: ShardRow): void => {
    const student = admit(row);
    writer.add(index, student, row, grouped?.pieceOfStudent.get(canonicalId(student)));
    if (!students || !isNew(student)) return;
    addStudent(students, student);
    if (source.role === "marks") addStudent(students, repeatedId(student) ?? "");
  };
  for await (const rows of batches) {
    signal?.throwIfAborted();
    rows.forEach(add);
    if (writer.isFull) await writer.flush();
  }
}

function* readyRows({ attempts }: ParsedAttempts): Generator<ShardRow[]> {
  for (const attempt of attempts) yield [{ line: 0, cells: [attempt.student, JSON.stringify(attempt)] }];
}

async function eraseOtherSplits(store: ObjectStore, job: BatchJob, winner: string): Promise<void> {
  const keys = batchKeys(job);
  const all = keys.rows(winner).slice(0, -winner.length - 1);
  for (const split of await subfolders(store, all)) if (split !== winner) await store.erase(keys.rows(split));
}
