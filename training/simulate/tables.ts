/** A simulation as rows of cells, for a CSV or a spreadsheet. */
import { sum } from "d3-array";
import { ownValue } from "../../core/own-value.ts";
import type { Simulation } from "./simulate.ts";

type TableCells = (string | number)[];

/**
 * The marks as a teacher keeps them: a title, rows of maxima and topics, and a total.
 *
 * @returns The sheet's rows, one at a time. The cell of an item that was not reached is empty.
 * @example
 * const csv = [...marksSheetRows(simulate({ students: 28 }))].map((cells) => cells.join(",")).join("\n");
 */
export function* marksSheetRows({ attempts, items, truth }: Omit<Simulation, "bank">): Generator<TableCells> {
  yield ["Simulated mock exam"];
  yield ["Candidate", "Class", ...items.map(({ id }) => id), "Total"];
  yield ["Max marks", "", ...items.map(({ maximum }) => maximum), sum(items, ({ maximum }) => maximum)];
  yield ["Topic", "", ...items.map(({ topic }) => topic), ""];
  for (const [index, { student, marks }] of attempts.entries()) {
    const cells = items.map(({ id }) => ownValue(marks, id));
    yield [student, truth[index].className, ...cells.map((mark) => mark ?? ""), sum(cells)];
  }
}

export function* bankRows({ bank }: Simulation): Generator<TableCells> {
  const fields = ["item", "max", "topic", "family", "key", "options", "version"] as const;
  yield [...fields, "retired"];
  for (const row of bank) yield [...fields.map((field) => row[field] ?? ""), Number(row.retired ?? false)];
}

export const TRUTH_HEADER: string[] = [
  "student",
  "class",
  "ability",
  "speed",
  "strategy",
  "archetype",
  "rapid_guesses",
  "finished",
];

export function* truthRows({ truth }: Simulation): Generator<TableCells> {
  yield TRUTH_HEADER;
  for (const { student, className, ability, speed, strategy, archetype, rapidGuesses, finished } of truth) {
    const traits = [ability, speed].map((value) => Number(value.toFixed(4)));
    yield [student, className, ...traits, strategy, archetype, rapidGuesses.length, Number(finished)];
  }
}
