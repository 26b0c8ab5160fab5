/** Stored attempts to the rows of a class or the feed. Bytes go in and JSON comes out, as those cross to a worker cheaply. */
import { type Attempt, firstMinutes, type LabelledAttempt } from "../../core/attempt.ts";
import { flagsAt } from "../../core/flags/flag.ts";
import { scheduleFlags } from "../../core/flags/schedule.ts";
import { wordMessage } from "../../core/messages/index.ts";
import { summariseWork } from "../../core/pace/work.ts";
import { type ScoreOutcome, scoreEach } from "../../core/score-each.ts";
import type { CohortRow } from "../../protocol/cohorts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { defineWorkerTasks } from "../../runtime/worker-tasks.ts";
import { type AttemptRecord, asAttempt, attemptRecords, unlessRemoved, wholeLog } from "../records/attempt-record.ts";
import { summariseAttempt } from "../records/attempt-summary.ts";
import type { OpenBank } from "../records/bank-record.ts";
import { maximaOf, withVersions } from "../records/bank-table.ts";
import { choosesItems } from "../records/banks.ts";
import type { Exposure } from "../records/exposure.ts";
import { bankOptions, findingsKey } from "../records/findings.ts";
import { modelOf } from "../records/publications.ts";
import type { Sitting } from "../records/tests.ts";
import { type Supplied, type SuppliedAnswer, withSupplies } from "./supplies.ts";

export const workerTasks = defineWorkerTasks(import.meta.url, { attemptRows, flagSchedules });

/** An attempt's record and chunks as they are stored, its test's form, and which of its statements have been voided. */
export interface RawAttempt {
  id: string;
  body: Uint8Array;
  chunks: Uint8Array[];
  inherited?: Sitting;
  voided: ReadonlySet<string>;
}

export interface RowOptions {
  minutes?: number;
  /** Only finished attempts, each with flags that rest on no classmate. */
  forFeed?: true;
}

export interface Row {
  json: string;
  /** Its `Work`, as JSON. */
  work: string;
  model?: string;
  /** The version of the exposure that its estimate rests on. */
  exposure?: string;
}

type RowBatch = RowOptions & { stored: RawAttempt[]; exposure?: Exposure };

export const recordOf = ({ body }: RawAttempt): AttemptRecord => unlessRemoved(attemptRecords.parse(body));

export const attemptOf = (
  { chunks, inherited, voided }: RawAttempt,
  record: AttemptRecord,
  bank: OpenBank,
): LabelledAttempt => withVersions(asAttempt(record, wholeLog(record, chunks), inherited, voided), record, bank);

function attemptRows({ input, supplies }: Supplied<RowBatch>): Promise<SuppliedAnswer<Map<string, Row>>> {
  const { stored, minutes, forFeed } = input;
  const records = stored.map(recordOf);
  return withSupplies(
    supplies,
    (bank) => records.map((record) => modelOf(bank, record)),
    async (bank, scorers) => {
      const all = records.map((record, index) => {
        const attempt = attemptOf(stored[index], record, bank);
        const exposure = choosesItems(attempt) ? input.exposure : undefined;
        return { id: stored[index].id, record, attempt, exposure, model: modelOf(bank.record, record) };
      });
      const rows = new Map<string, Row>();
      const groups = Map.groupBy(all, ({ model, exposure, record }) =>
        [model, exposure?.version, findingsKey(bank.record, scorers.get(model)?.bundle, record.startedAt)].join(),
      );
      for (const group of groups.values()) {
        const [{ model, exposure, record: first }] = group;
        const scorer = scorers.get(model);
        const pace = scorer?.bundle.manifest.pace;
        const options = scorer && {
          ...bankOptions(bank.record, scorer.bundle, first.startedAt),
          exposure: exposure?.shares,
          minutes,
          cache: !forFeed,
        };
        const scored = scorer
          ? await scoreEach(
              scorer,
              group.map(({ attempt }) => attempt),
              options,
            )
          : [];
        for (const [index, { id, record, attempt }] of group.entries()) {
          const work = summariseWork(asAt(attempt, minutes), pace);
          const flags = forFeed && flagsAt(scheduleFlags([work], pace)[0], 0);
          const summary = { ...summariseAttempt(id, record, attempt), maxima: maximaOf(attempt, bank.record) };
          const json = rowJson({ ...summary, ...(flags && { flags }) }, scored[index]);
          rows.set(id, { json, work: JSON.stringify(work), model, exposure: exposure?.version });
        }
      }
      return rows;
    },
  );
}

const asAt = (attempt: Attempt, minutes?: number): Attempt =>
  minutes !== undefined && attempt.events.some(({ time }) => time !== undefined)
    ? firstMinutes(attempt, minutes)
    : attempt;

/** Each row's `flagSchedule` as JSON. Students on one model are each other's classmates. */
function flagSchedules({
  input,
  supplies,
}: Supplied<Pick<Row, "work" | "model">[]>): Promise<SuppliedAnswer<string[]>> {
  return withSupplies(
    supplies,
    () => input.map(({ model }) => model),
    (_, scorers) => {
      const schedules: string[] = [];
      for (const [model, places] of Map.groupBy(input.keys(), (place) => input[place].model)) {
        const works = places.map((place) => JSON.parse(input[place].work));
        for (const [index, schedule] of scheduleFlags(works, scorers.get(model)?.bundle.manifest.pace).entries())
          schedules[places[index]] = JSON.stringify(schedule);
      }
      return schedules;
    },
  );
}

function rowJson(summary: CohortRow, outcome: ScoreOutcome | undefined): string {
  const withFields = (fields: Partial<CohortRow>): string => JSON.stringify({ ...summary, ...fields });
  if (outcome && "refusal" in outcome)
    return withFields({ unscored: wordMessage(outcome.refusal), unscoredReason: outcome.refusal });
  const json = withFields({ ...outcome });
  if (Buffer.byteLength(json) <= LIMITS.pageBytes) return json;
  return withFields({ unscored: "The estimate is too large to list with others. Read it by itself." });
}
