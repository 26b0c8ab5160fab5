import type { BankItem } from "../../core/bank/item.ts";
import type { MarksOptions } from "../marks/read.ts";
import type { TextOptions } from "../table/source.ts";

/** Your own names for columns. Those not given are found by their usual names. */
export interface ColumnNames {
  /** Several columns make one id, joined by `-`. */
  student?: string[];
  attempt?: string;
  test?: string;
  item?: string;
  /** Several columns make one action, joined by `_`. */
  action?: string[];
  time?: string;
  /** A running number that orders events. */
  order?: string;
  itemType?: string;
  /** In a log with a row for each answer: the option chosen. */
  option?: string;
  /** In such a log: how long the answer took. */
  duration?: string;
  /** The columns that hold item scores, in the outcomes or a log of answers. By default, those named after a logged item. */
  scores?: string[];
  ability?: string;
  efficient?: string;
  group?: string;
  timeAllowance?: string;
}

export const SECONDS_PER_UNIT = { ms: 0.001, seconds: 1, minutes: 60, days: 86_400 } as const;
export type TimeUnit = keyof typeof SECONDS_PER_UNIT;

/** How to read the files. It is JSON, so that a batch job can hand it to each worker. */
export interface ReadOptions extends TextOptions {
  columns?: ColumnNames;
  /** The unit of times that are plain numbers. Seconds by default. */
  timeUnit?: TimeUnit;
  /** The item of a log that has no item column. */
  item?: string;
  /** Each log that has no student column is one student's, and the file's name is their id. By default, only where no column could be an id. */
  studentPerFile?: boolean;
  /** Items' maxima, topics, keys and numbers of options, as `readBank` gives them. */
  bank?: BankItem[];
  /** The standard time allowed, in minutes, for each attempt whose files give none. */
  timeLimit?: number;
  /** Keeps only these tests. */
  tests?: string[];
  /** Scores that stand for "no mark", such as 8 for not reached. */
  missingCodes?: number[];
  /** How to read a marks sheet. */
  sheet?: Omit<MarksOptions, "encoding">;
  /** When reading for a trained model: its items. Marks are matched to them, and no labels are derived. */
  modelItems?: string[];
}
