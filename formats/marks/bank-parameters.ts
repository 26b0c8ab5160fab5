/** The columns of a bank table that hold IRT parameters, as mirt, catR, TAM and PARSCALE name them. */
import { range } from "d3-array";
import type { ItemParameters } from "../../core/bank/item.ts";
import { InputError } from "../../core/errors.ts";
import { decimalMarkOf, isMissing, parseNumber, whyNotANumber } from "../table/numbers.ts";
import { quoted } from "../table/rows.ts";
import type { Grid } from "./grid.ts";

type Row = Grid["rows"][number];

const ALIASES: Record<string, string> = {
  a1: "a",
  slope: "a",
  discrimination: "a",
  location: "b",
  g: "c",
  guessing: "c",
  intercept: "d",
  scaling: "D",
  n: "students",
};

const GRADED = "is of the graded response model. Only partial-credit parameters can be imported";

/** `difficulty` is as likely to be a teacher's rating, so it needs a slope beside it. */
function parameterNames(headings: readonly string[]): string[] {
  const names = headings.map((heading) => {
    if (heading === "D") return heading;
    const name = heading
      .toLowerCase()
      .replace(/^(irt|par(am(eter)?)?)[\s_.-]+|[\s_.-]+par(am(eter)?)?$|[\s_.-]/g, "")
      .replace(/^step(?=\d)/, "b");
    return Object.hasOwn(ALIASES, name) ? ALIASES[name] : name;
  });
  const hasSlope = names.includes("a") || headings.some((heading) => /^irt.*difficulty/i.test(heading));
  return names.map((name) => (name === "difficulty" && hasSlope && !names.includes("b") ? "b" : name));
}

/** Whether columns a to d hold the options of multiple-choice items, as they do in capitals unless their values say otherwise. */
function holdsOptions(headings: readonly string[], numbersOf: (name: string) => number[]): boolean {
  const asymptotes = numbersOf("c");
  if (asymptotes.length > 0 && !asymptotes.some((c) => c >= 0 && c < 1)) return true;
  if (!headings.includes("B")) return false;
  const values = [...numbersOf("a"), ...numbersOf("b")];
  const isConstant = (value: number): boolean => value === 1 || Math.abs(value - 1.7) < 0.01;
  return values.some(Number.isNaN) || values.every(Number.isInteger) || !numbersOf("D").every(isConstant);
}

/**
 * @param start The header's place among the rows.
 * @returns A function that gives a row's parameters, or undefined where it has none.
 */
export function parameterReader(grid: Grid, start: number): (row: Row) => ItemParameters | undefined {
  const headings = grid.rows[start].cells;
  const names = parameterNames(headings);
  const rows = grid.rows.slice(start + 1);
  const cellsOf = (name: string): string[] =>
    rows.map(({ cells }) => cells[names.indexOf(name)] ?? "").filter((cell) => !isMissing(cell));
  const numbersOf = (name: string): number[] =>
    cellsOf(name).map((cell) => parseNumber(cell, decimalMarkOf([cell]) ?? ",") ?? parseNumber(cell) ?? Number.NaN);
  // In a table of capitals, D with no difficulty beside it is the intercept.
  if (headings.includes("D") && !names.some((name) => /^[bd]1?$/.test(name)) && names.includes("a"))
    names[names.indexOf("D")] = "d";
  if (!names.some((name) => /^[bd]1?$/.test(name)) || holdsOptions(headings, numbersOf)) return () => undefined;
  const decimalMark = decimalMarkOf(names.filter((name) => /^([a-d]|tau)\d*$/.test(name)).flatMap(cellsOf));

  return ({ cells, number }) => {
    const refuse = (name: string, reason: string): InputError => {
      const column = names.indexOf(name);
      return new InputError({
        code: "bank-parameter-invalid",
        values: { place: grid.place, cell: grid.address(number, column), text: quoted(cells[column]), fault: reason },
      });
    };
    const value = (name: string): number | undefined => {
      const text = cells[names.indexOf(name)] ?? "";
      if (isMissing(text)) return undefined;
      const parsed = parseNumber(text, decimalMark);
      if (parsed === undefined) throw refuse(name, `${whyNotANumber(text)}, and its column is an IRT parameter`);
      return parsed;
    };
    const series = (stem: string): number[] | undefined => {
      const values = range(1, names.length + 1).map((k) => value(`${stem}${k}`));
      const length = values.findLastIndex((own) => own !== undefined) + 1;
      if (values.slice(0, length).includes(undefined)) throw refuse(`${stem}${length}`, "follows a step that is empty");
      return length > 0 ? (values.slice(0, length) as number[]) : undefined;
    };
    const [a, b, c, d, d0] = ["a", "b", "c", "d", "d0"].map(value);
    const [steps, ds, taus] = ["b", "d", "tau"].map(series);
    if (/^(grm|graded)/i.test(cells[names.indexOf("model")] ?? "")) throw refuse("model", GRADED);
    if (ds && ds.length > 1 && b === undefined && d0 === undefined)
      throw refuse("d1", `has no d0 before it, so it ${GRADED}`);
    if (value("a2")) throw refuse("a2", "is the slope of a second dimension, and ability has one");
    const difficulties =
      steps ?? (b === undefined ? undefined : (taus?.map((tau) => b + tau) ?? ds?.map((step) => b - step) ?? [b]));
    const intercepts = ds?.map((intercept) => intercept - (d0 ?? 0)) ?? (d === undefined ? undefined : [d]);
    // Beside a difficulty, d is the upper asymptote, unless it is the same curve's intercept.
    const isIntercept = b !== undefined && d !== undefined && Math.abs(d + (a ?? 1) * b) < 0.02;
    const upper = ["u", ...(b !== undefined && !isIntercept ? ["d"] : [])].find((name) => (value(name) ?? 1) !== 1);
    if (upper) throw refuse(upper, "is an upper asymptote other than 1, which the model does not have");
    if (!difficulties && !intercepts) return undefined;
    const stated = { a, c, scaling: value("D"), students: value("students") };
    return {
      ...Object.fromEntries(Object.entries(stated).filter(([, own]) => own !== undefined)),
      ...(difficulties ? { b: difficulties } : { d: intercepts }),
    };
  };
}
