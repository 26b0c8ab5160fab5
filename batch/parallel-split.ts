/**
 * Splits a large log on this machine with every thread at once, a range of its bytes each. A range ends at a line
 * break, which may turn out to lie inside a quoted cell; the file is then left to be split from end to end.
 */
import type { OnProgress } from "../core/progress.ts";
import { RowScanner } from "../formats/table/scanner.ts";
import type { TableHead } from "../formats/table/table.ts";
import type { WorkerPool } from "../runtime/worker-pool.ts";
import { defineWorkerTasks } from "../runtime/worker-tasks.ts";
import { folderStore } from "../store/folder.ts";
import { type ByteRange, nextLine, readRange, rowsInRange } from "./file-ranges.ts";
import { batchKeys, padded } from "./job.ts";
import type { LocalFile } from "./local-files.ts";
import { rowStudents } from "./row-students.ts";
import { type ShardDestination, ShardWriter } from "./shard-writer.ts";
import type { WrittenRange } from "./split.ts";

/** @public Workers look it up by name. */
export const workerTasks = defineWorkerTasks(import.meta.url, { splitRange });

interface FileRange extends ByteRange {
  workFolder: string;
  destination: ShardDestination;
  source: number;
  head: TableHead;
  isLast: boolean;
}

const MIN_RANGE_BYTES = 4e6;
const MAX_RANGE_BYTES = 32e6;

/** `undefined` where the file cannot be cut. It must be plain UTF-8 text. */
export async function splitInParallel(
  file: LocalFile,
  whole: Pick<FileRange, "workFolder" | "destination" | "source" | "head">,
  threads: WorkerPool,
  onProgress?: OnProgress,
): Promise<WrittenRange[] | undefined> {
  const { job, split, shards } = whole.destination;
  const starts = threads.count > 1 ? rangeStarts(file, threads.count) : [];
  if (starts.length < 2) return undefined;
  let done = 0;
  const results = await Promise.allSettled(
    starts.map(async (start, index) => {
      const end = starts[index + 1] ?? file.size;
      const isLast = index === starts.length - 1;
      const destination = { ...whole.destination, name: `${whole.source}-${padded(index)}` };
      const range = { ...whole, destination, start, end, isLast };
      const written = await threads.run(workerTasks.splitRange, range);
      onProgress?.("Splitting by student", ++done, starts.length);
      return written;
    }),
  );
  const ranges = results.flatMap((result) => (result.status === "fulfilled" && result.value) || []);
  if (ranges.length === starts.length) return ranges;
  // A fault is met again from end to end, where its line is known.
  const store = folderStore(whole.workFolder);
  for (let shard = 0; shard < shards; shard++)
    await store.erase(`${batchKeys(job).rows(split, shard)}${whole.source}-`);
  return undefined;
}

function rangeStarts({ path, size }: LocalFile, threads: number): number[] {
  const count = Math.min(Math.floor(size / MIN_RANGE_BYTES), threads * Math.ceil(size / MAX_RANGE_BYTES / threads));
  const starts = [0];
  for (let index = 1; index < count; index++) {
    const from = Math.floor((size * index) / count);
    const line = nextLine(readRange(path, { start: from, end: from + 65_536 }), 0);
    if (line > 0) starts.push(from + line);
  }
  return starts;
}

async function splitRange(range: FileRange): Promise<WrittenRange | undefined> {
  const { workFolder, destination, source, head, isLast } = range;
  const writer = new ShardWriter(folderStore(workFolder), destination);
  const { admit } = rowStudents({ role: "logs", name: head.name, head }, destination.job.reading);
  const scanner = new RowScanner(head.separator);
  const bytes = readRange(head.name, range);
  for (const rows of rowsInRange(head, { start: range.start, bytes }, scanner, isLast))
    for (const row of rows) writer.add(source, admit(row), row);
  if (scanner.unreadLength > 0) return undefined;
  await writer.flush();
  await writer.written();
  return { writer: destination.name, lines: scanner.line - 1, parts: writer.parts };
}
