/** What the steps of a batch store for each other, and how earlier versions of it are read. */

import type { MatrixItem } from "../core/marks/matrix.ts";
import { type Message, textMessage } from "../core/messages/index.ts";
import type { KeyParts } from "../formats/logs/assemble.ts";
import type { RejectedRow } from "../formats/logs/diagnostics.ts";
import type { TableHead } from "../formats/table/table.ts";
import { type RecordKind, recordKind } from "../store/records.ts";
import type { SampleCheck } from "./check-sample.ts";

/** One input file. Its rows in a shard are cells under `head` or, without one, a student and their attempt as JSON. */
export interface PlannedSource {
  role: "logs" | "marks" | "outcomes" | "covariates";
  name: string;
  head?: TableHead;
  /** The maxima of a marks sheet. */
  items?: MatrixItem[];
  /** Set for a log on this machine that is read where it lies, and so has no rows in the shards: see grouped-log.ts. */
  pieces?: LogPiece[];
}

/** Some students' rows, by their bytes in the file. */
export type LogPiece = [start: number, end: number, linesBefore: number, crc32: number];

/** What the split found and wrote. Its messages, like a shard's, are about no student. */
export interface SplitPlan {
  /** Names the split whose shards these are. */
  split: string;
  shards: number;
  /** How many objects of rows each shard has. */
  parts: number[];
  /** By the name of a writer that had a range of a file: what to add to its rows' lines. */
  linesBefore: Record<string, number>;
  sources: PlannedSource[];
  keyParts: KeyParts;
  /** By the `keySegment` of an id that the marks sheet has twice: the shards of its other rows. */
  repeats?: Record<string, number[]>;
  messages: Message[];
}

export interface ScoredShard {
  model: string;
  /** The results' first line, if they have one. */
  header: string;
  /** Before any erasure. */
  attempts: number;
  messages: Message[];
  /** A log that is named after its student goes by its source's index, so that only the plan holds the name. */
  rejected: (Omit<RejectedRow, "file"> & { file: string | number })[];
}

/** Version 1 kept notes as English, each with its count where it had one. */
function remarksToMessages({
  remarks,
  ...rest
}: {
  remarks: { text: string; count?: number; line?: number }[];
}): object {
  const messages = remarks.map(
    ({ text, count, line }): Message =>
      count === undefined ? textMessage(text) : { code: "tallied-text", values: { text, count, line } },
  );
  return { ...rest, messages };
}

export const splitPlans: RecordKind<SplitPlan> = recordKind("job's plan", [remarksToMessages]);
export const sampleChecks: RecordKind<SampleCheck> = recordKind("job's check");
export const scoredShards: RecordKind<ScoredShard> = recordKind("scored shard", [remarksToMessages]);
