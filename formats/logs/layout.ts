/** Which of a log's columns hold what. */
import { basename } from "node:path";
import type { Message } from "../../core/messages/index.ts";
import { ANSWER } from "../standards/actions.ts";
import { isMissing } from "../table/numbers.ts";
import type { TableHead } from "../table/table.ts";
import { type AnswerColumns, answerColumns } from "./answers.ts";
import {
  ABSENT,
  findColumn,
  type KeyColumns,
  keyColumns,
  missingColumn,
  missingStudentColumn,
  namedColumn,
  unusedColumns,
} from "./columns.ts";
import { isNaepLog } from "./naep.ts";
import { isOecdLog, oecdActionReader, oecdItemIn } from "./oecd.ts";
import type { ReadOptions } from "./options.ts";
import { secondsPerUnit } from "./times.ts";

export interface LogLayout {
  kind: "plain" | "OECD" | "NAEP";
  /** What notes call the file. */
  file: string;
  key: KeyColumns;
  itemOf(cells: string[]): string;
  actionOf(cells: string[]): string;
  /** Set where each row is an answer, and not an event. */
  answers?: AnswerColumns;
  time: number;
  /** Absent where numbers are seconds, or are so large that their size tells their unit. */
  secondsPerUnit?: number;
  order: number;
  itemType: number;
  itemVersion: number;
  block: number;
  /** A row needs this many cells. */
  width: number;
  messages: Message[];
}

export function logLayout(head: TableHead, options: ReadOptions): LogLayout {
  const { columns = {} } = options;
  const kind = isOecdLog(head) ? "OECD" : isNaepLog(head) ? "NAEP" : "plain";
  const key = keyColumns(head, options, true);
  const hasActions = kind !== "plain" || columns.action || findColumn(head, "action") !== ABSENT;
  const answers = hasActions ? undefined : answerColumns(head, options);
  const [actionOf, actionColumns] = answers
    ? [() => ANSWER, Object.values(answers)]
    : kind === "OECD" && !columns.action
      ? oecdActionReader(head)
      : actionReader(head, columns.action);
  const item = namedColumn(head, "item", columns.item);
  const onlyItem = item === ABSENT ? itemOfWholeFile(head, options, kind === "OECD") : "";
  const time = answers?.time ?? namedColumn(head, "time", columns.time);
  if (key.constant && time === ABSENT && !options.studentPerFile) throw missingStudentColumn(head, true);
  const order = namedColumn(head, "order", columns.order);
  const itemType = namedColumn(head, "itemType", columns.itemType);
  const block = findColumn(head, "block");
  const itemVersion = findColumn(head, "itemVersion");
  const used = [...key.used, ...actionColumns, item, time, order, itemType, itemVersion, block];
  // Thousands of students' files get one note between them, which names none.
  const file = key.constant ? "Logs of one student each" : head.name;
  const messages: Message[] = [];
  if (key.constant) messages.push({ code: "student-per-file", values: { file } });
  if (kind !== "plain") messages.push({ code: "known-log-layout", values: { file, kind } });
  if (answers) messages.push({ code: "answers-log", values: { file, columns: headingsOf(head, answers) } });
  if (onlyItem) messages.push({ code: "one-item-log", values: { file, item: onlyItem } });
  if (time === ABSENT && (answers?.duration ?? ABSENT) === ABSENT && (answers?.start ?? ABSENT) === ABSENT) {
    messages.push({ code: "no-time-column", values: { file } });
  }
  const tries = head.columns.find(({ role }) => role === "tries");
  if (tries) messages.push({ code: "attempt-counts-tries", values: { file, column: tries.name } });
  messages.push(...unusedColumns({ ...head, name: file }, used));
  // Beside a duration, the user's unit is the duration's, and a timestamp's size tells its own.
  const timeUnit =
    answers && answers.duration !== ABSENT && head.columns[time]?.role === "date" ? undefined : options.timeUnit;
  return {
    kind,
    file,
    key,
    itemOf: item === ABSENT ? () => onlyItem : (cells) => cells[item],
    actionOf,
    answers,
    time,
    secondsPerUnit: secondsPerUnit(head, time, timeUnit),
    order,
    itemType,
    itemVersion,
    block,
    width: Math.max(...used) + 1,
    messages,
  };
}

const headingsOf = (head: TableHead, columns: AnswerColumns): Record<string, string> =>
  Object.fromEntries(
    Object.entries(columns).flatMap(([role, column]) => (column === ABSENT ? [] : [[role, head.columns[column].name]])),
  );

function actionReader(head: TableHead, names?: string[]): [actionOf: (cells: string[]) => string, columns: number[]] {
  const parts = names?.map((name) => namedColumn(head, "action", name)) ?? [findColumn(head, "action")];
  const [first] = parts;
  if (first === ABSENT)
    throw missingColumn(
      head,
      "action column, nor one of marks or options,",
      "actionColumn",
      "scoreColumn",
      "optionColumn",
      "durationColumn",
    );
  if (parts.length === 1) return [(cells) => cells[first], parts];
  return [(cells) => parts.flatMap((part) => (isMissing(cells[part]) ? [] : [cells[part]])).join("_"), parts];
}

function itemOfWholeFile(head: TableHead, { item, modelItems }: ReadOptions, isOecd: boolean): string {
  const file = basename(head.name);
  const modelsItem = modelItems?.length === 1 ? modelItems[0] : undefined;
  const found = item ?? (isOecd ? (oecdItemIn(file) ?? modelsItem ?? file.replace(/\..*/, "")) : undefined);
  if (found) return found;
  throw missingColumn(head, "item column", "itemColumn", "item");
}
