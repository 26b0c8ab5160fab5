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

/** A bare A, B, C or D is as likely to head an option's text, and `difficulty` a teacher's rating, so those need company. */
function parameterNames(headings: readonly string[]): string[] {
  const names = headings.map((heading) => {
    if (/^[A-Z]$/.test(heading)) return heading;
    const name = heading
      .toLowerCase()
      .replace(/^(irt|par(am(eter)?)?)[\s_.-]+|[\s_.-]+par(am(eter)?)?$|[\s_.-]/g, "")
      .replace(/^step(?=\d)/, "b");
    return Object.hasOwn(ALIASES, name) ? ALIASES[name] : name;
  });
  const hasSlope = names.includes("a") || headings.some((heading) => /^irt.*difficulty/i.test(heading));
  return names.map((name) => (name === "difficulty" && hasSlope && !names.includes("b") ? "b" : name));
}

/**
 * @param start The header's place among the rows.
 * @returns A function that gives a row's parameters, or undefined where it has none.
 */
export function parameterReader(grid: Grid, start: number): (row: Row) => ItemParameters | undefined {
  const names = parameterNames(grid.rows[start].cells);
  const rows = grid.rows.slice(start + 1);
  const cellsOf = (name: string): string[] =>
    rows.map(({ cells }) => cells[names.indexOf(name)] ?? "").filter((cell) => !isMissing(cell));
  const isChance = (cell: string): boolean => Math.floor(parseNumber(cell, decimalMarkOf([cell])) ?? -1) === 0;
  // Where no value of c is a chance, columns a, b and c hold the options of multiple-choice items.
  const holdsOptions = cellsOf("c").length > 0 && !cellsOf("c").some(isChance);
  if (holdsOptions || !names.some((name) => /^[bd]1?$/.test(name))) return () => undefined;
  const decimalMark = decimalMarkOf(names.filter((name) => /^([a-d]|tau)\d*$/.test(name)).flatMap(cellsOf));

  return ({ cells, number }) => {
    const refuse = (name: string, reason: string): InputError => {
      const column = names.indexOf(name);
      return new InputError(`${grid.place}, cell ${grid.address(number, column)}: ${quoted(cells[column])} ${reason}.`);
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
