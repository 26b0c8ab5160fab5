/** The layout of an attempt's record, and the views of it. An ordinary attempt lies wholly in this one object. */
import type { ActionEvent, LabelledAttempt } from "../../core/attempt.ts";
import { replayStatements } from "../../formats/standards/statement.ts";
import { recordKind } from "../../store/records.ts";
import { HttpError } from "../http/http-error.ts";
import {
  type Chunk,
  chunkRecords,
  EMPTY_CHUNK,
  type EventLog,
  type LogVersion1,
  upgradeLogVersion1,
} from "./event-log.ts";
import { type AttemptNames, idAsPath } from "./ids.ts";
import { interleave } from "./streams.ts";
import type { Tenant } from "./tenant.ts";
import { inherit, type Sitting } from "./tests.ts";

export interface AttemptRecord extends AttemptNames {
  /** The test's model when the attempt began. Absent where it had none yet. */
  model?: string;
  /** ISO 8601. */
  startedAt: string;
  updatedAt: string;
  lastEventAt?: string;
  finishedAt?: string;
  /** Rises with every write from the one that finishes it, for the feed. */
  revision?: number;
  /** Its bank as it started, which gives the version of each item. Absent where the bank had no table. */
  bank?: { id: string; revision: number };
  /** The hash of its test's form and rules as it started. */
  inherited?: string;
  /** What it was started with in their place. */
  sitting?: Sitting;
  /** Present for an adaptive attempt: the items that it has reached, which have been counted toward exposure. */
  given?: string[];
  /** The item that it was last given as `next`, which has been counted too. */
  offered?: string;
  log: EventLog;
  marks: Record<string, number>;
  covariates: Record<string, number>;
  timeAllowance?: number;
  ability?: number;
  efficient?: boolean;
  inefficiency?: LabelledAttempt["inefficiency"];
  group?: string;
  choices?: Record<string, string>;
  /** Those that the host has named. */
  versions?: Record<string, string>;
}

/** Takes the place of a removed attempt, so that a write already under way fails and a later one is refused. */
export interface Tombstone {
  /** A deleted attempt may be started afresh. An erased student's may not. */
  removed: "erased" | "deleted";
  /** The chunk that a writer may have been about to seal. */
  pendingChunk?: string;
}

type StoredAttempt = AttemptRecord | Tombstone;

export const attemptRecords = recordKind<StoredAttempt>("attempt", [
  ({ erased, streams, statements, ...rest }: LogVersion1 & { erased?: true }) =>
    erased ? { removed: "erased" } : { ...rest, log: upgradeLogVersion1({ streams, statements }) },
]);

export interface LoadedAttempt {
  id: string;
  record: AttemptRecord;
  /** Its chunks and its tail together. */
  log: Chunk;
  attempt: LabelledAttempt;
}

export const attemptKey = (tenant: Tenant, id: string): string => `${tenant.folder("attempts")}${idAsPath(id)}`;

export const isTombstone = (stored: StoredAttempt): stored is Tombstone => "removed" in stored;

export const erasedRefusal = (): HttpError => new HttpError("erased", "This student has been erased.");

export const noSuchAttempt = (): HttpError => new HttpError("not-found", "There is no such attempt.");

export function unlessRemoved(stored: StoredAttempt | undefined): AttemptRecord {
  if (stored && !isTombstone(stored)) return stored;
  throw stored?.removed === "erased" ? erasedRefusal() : noSuchAttempt();
}

export function wholeLog({ log }: AttemptRecord, sealed: Uint8Array[]): Chunk {
  const chunks = [...sealed.map(chunkRecords.parse), log.tail];
  return {
    events: EMPTY_CHUNK.events.concat(...chunks.map(({ events }) => events)),
    statements: EMPTY_CHUNK.statements.concat(...chunks.map(({ statements }) => statements)),
  };
}

/** The attempt as a model sees it. What the host recorded directly outranks what statements say. */
export function asAttempt(
  record: AttemptRecord,
  log: Chunk,
  inherited?: Sitting,
  voided: ReadonlySet<string> = new Set(),
): LabelledAttempt {
  const { student, attempt, test, ability, efficient, inefficiency, group, choices, versions } = record;
  const replayed = replayStatements(log.statements, voided);
  return {
    student,
    attempt,
    test,
    events: mergeByTime(interleave(record.log.streams, log.events), replayed.events),
    marks: { ...replayed.marks, ...record.marks },
    covariates: { ...replayed.covariates, ...record.covariates },
    timeAllowance: record.timeAllowance ?? replayed.timeAllowance,
    ability,
    efficient,
    inefficiency,
    group,
    choices,
    versions,
    ...inherit(inherited, record.sitting),
    finished: record.finishedAt === undefined ? undefined : true,
  };
}

/**
 * Keeps each list's own order. An event of `others` with no time stays behind the one before it. One that is in both
 * lists counts once: a record store may forward our own xAPI export back to us.
 */
function mergeByTime(timed: ActionEvent[], others: ActionEvent[]): ActionEvent[] {
  if (others.length === 0) return timed;
  const identity = ({ item, action, time }: ActionEvent): string => JSON.stringify([item, action, time]);
  const known = new Set(timed.map(identity));
  const merged: ActionEvent[] = [];
  let next = 0;
  for (const other of others.filter((event) => !known.has(identity(event)))) {
    while (other.time !== undefined && next < timed.length && (timed[next].time ?? 0) <= other.time)
      merged.push(timed[next++]);
    merged.push(other);
  }
  return merged.concat(timed.slice(next));
}
