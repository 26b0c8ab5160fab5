/**
 * A log on this machine whose students' rows already stand together need not be copied into shards. It is cut between
 * students into pieces, which are dealt to the shards in turn, so that each shard is a fair sample of the file. One quick
 * pass proves that no student is in two pieces. Where one is, or a cut falls in a quoted cell, the log is split like any other.
 */
import { crc32 } from "node:zlib";
import { range } from "d3-array";
import pLimit from "p-limit";
import { isInputError } from "../core/errors.ts";
import type { OnProgress } from "../core/progress.ts";
import { keyColumns, repeatsHeader } from "../formats/logs/columns.ts";
import type { ReadOptions } from "../formats/logs/options.ts";
import { type CsvRow, RowScanner } from "../formats/table/scanner.ts";
import type { TableHead } from "../formats/table/table.ts";
import type { WorkerPool } from "../runtime/worker-pool.ts";
import { defineWorkerTasks } from "../runtime/worker-tasks.ts";
import { type ByteRange, nextLine, readRange, rowsInRange } from "./file-ranges.ts";
import type { LogPiece } from "./records.ts";
import { canonicalId } from "./row-blocks.ts";
import { GROUPS_A_SHARD } from "./sizes.ts";
import { MAX_STUDENTS } from "./student-set.ts";

/** @public Workers look it up by name. */
export const workerTasks = defineWorkerTasks(import.meta.url, { surveyPieces });

export interface GroupedLog {
  /** In the file's order. Piece p is shard p's, counting round and round. */
  pieces: LogPiece[];
  /** By canonical id. */
  pieceOfStudent: Map<string, number>;
}

interface LocalLog {
  head: TableHead;
  size: number;
  reading: ReadOptions;
}

interface SurveyedPiece extends ByteRange {
  lines: number;
  checksum: number;
  students: string[];
}

/** How far past a rough cut to look for the next student: first a little, and at most a lot. */
const LOOKS_AHEAD = [2 ** 15, 2 ** 19, 2 ** 23];

/** Undefined where the log is not grouped by student. It must be plain UTF-8 text. */
export async function cutBetweenStudents(
  log: LocalLog,
  shards: number,
  threads: WorkerPool,
  onProgress?: OnProgress,
): Promise<GroupedLog | undefined> {
  const pieceOfStudent = new Map<string, number>();
  const count = shards * GROUPS_A_SHARD;
  let isGrouped = true;
  let done = 0;
  const surveyed = await pLimit(threads.count).map(range(0, count, GROUPS_A_SHARD), async (first) => {
    const cuts = range(first, first + GROUPS_A_SHARD + 1).map((piece) => Math.floor((log.size * piece) / count));
    const found = isGrouped ? await threads.run(workerTasks.surveyPieces, { ...log, cuts }) : undefined;
    isGrouped &&= found !== undefined && pieceOfStudent.size < MAX_STUDENTS;
    if (isGrouped) onProgress?.("Finding each student's rows", ++done, shards);
    return (found ?? []).map(({ students, ...piece }, place) => {
      const known = pieceOfStudent.size;
      for (const student of students) pieceOfStudent.set(student, first + place);
      isGrouped &&= pieceOfStudent.size === known + students.length;
      return piece;
    });
  });
  if (!isGrouped) return undefined;
  let line = 0;
  const pieces = surveyed.flat().map(({ start, end, lines, checksum }): LogPiece => {
    line += lines;
    return [start, end, line - lines, checksum];
  });
  return { pieces, pieceOfStudent };
}

/** Moves each rough cut on to the next student, and lists the students of each piece. */
async function surveyPieces(task: LocalLog & { cuts: number[] }): Promise<SurveyedPiece[] | undefined> {
  const { head, size, reading } = task;
  const { studentOf, used } = keyColumns(head, reading, true);
  const newScanner = (): RowScanner => new RowScanner(head.separator, { keyWidth: Math.max(0, ...used) + 1 });
  const studentIn = ({ cells }: CsvRow): string => (repeatsHeader(cells, head) ? "" : studentOf(cells));
  try {
    const pieces: SurveyedPiece[] = [];
    const cuts: number[] = [];
    for (const cut of task.cuts) {
      const moved = cut === 0 || cut === size ? cut : nextStudentAfter(head.name, cut, newScanner, studentIn);
      if (moved === undefined || moved < (cuts.at(-1) ?? 0)) return undefined;
      cuts.push(Math.min(size, moved));
    }
    for (let place = 1; place < cuts.length; place++) {
      const piece = { start: cuts[place - 1], end: cuts[place] };
      const bytes = readRange(head.name, piece);
      const scanner = newScanner();
      const students = new Set<string>();
      for (const rows of rowsInRange(head, { ...piece, bytes }, scanner, piece.end === size))
        for (const row of rows) students.add(canonicalId(studentIn(row)));
      // Only the first piece leaves out the header, and any title above it.
      const endsAboveRows = piece.start === 0 && piece.end > 0 && scanner.line <= head.headerLine;
      if (scanner.unreadLength > 0 || endsAboveRows) return undefined;
      students.delete("");
      // A shuffled log shows itself at once.
      if (pieces.at(-1)?.students.some((student) => students.has(student))) return undefined;
      // A cell is a slice of the text that it was cut from, and would keep all of that in memory.
      pieces.push({
        ...piece,
        lines: scanner.line - 1,
        checksum: crc32(bytes),
        students: structuredClone([...students]),
      });
    }
    return pieces;
  } catch (error) {
    // The fault is met again when the log is split, where its line is known.
    if (isInputError(error)) return undefined;
    throw error;
  }
}

/** The start of the first line after `cut` whose student is not that of the line before. It is a guess, until it is proved. */
function nextStudentAfter(
  path: string,
  cut: number,
  newScanner: () => RowScanner,
  studentIn: (row: CsvRow) => string,
): number | undefined {
  for (const length of LOOKS_AHEAD) {
    const bytes = readRange(path, { start: cut, end: cut + length });
    let at = nextLine(bytes, 0);
    const rows = at > 0 ? newScanner().scan(bytes.toString("utf8", at), false).filter(studentIn) : [];
    const next = rows.find((row) => studentIn(row) !== studentIn(rows[0]));
    for (let line = 1; next && line < next.line; line++) at = nextLine(bytes, at);
    if (next) return at > 0 ? cut + at : undefined;
    if (bytes.length < length) return cut + bytes.length;
  }
  return undefined;
}
