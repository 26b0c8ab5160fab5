/**
 * Which attempts come from one population. Two year groups' tests, or one class's two terms, differ in ability, and under a
 * single distribution the items that only one of them had would take up the difference.
 */
import { rollup } from "d3-array";
import type { Attempt } from "../../core/attempt.ts";
import { FEW_STUDENTS } from "../../core/marks/estimates.ts";

/** Those of its test, sitting and fixed form that enough attempts share. None of them can depend on an attempt's marks. */
export function populationNames(attempts: readonly Omit<Attempt, "events">[]): string[] {
  const parts = [
    attempts.map(({ test }) => test ?? ""),
    attempts.map(({ attempt }) => attempt ?? ""),
    attempts.map(({ items, adaptive }) => (adaptive ? "" : (items?.toSorted().join("\n") ?? ""))),
  ].map(numberPopulations);
  return attempts.map((_, row) => parts.map((numbers) => numbers[row]).join());
}

/** Numbered from 0 in order of name. The names that few have are one population together. */
export function numberPopulations(names: readonly string[]): Int32Array {
  const counts = rollup(
    names,
    ({ length }) => length,
    (name) => name,
  );
  const common = [...counts.keys()].filter((name) => (counts.get(name) as number) >= FEW_STUDENTS).sort();
  const numbers = new Map(common.map((name, number) => [name, number]));
  return Int32Array.from(names, (name) => numbers.get(name) ?? common.length);
}
