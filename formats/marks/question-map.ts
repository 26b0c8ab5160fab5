import { InputError } from "../../core/errors.ts";
import { readRows } from "../table/rows.ts";

const HEADING = /^(sheet|model|from|to|questions?|items?|ours|theirs|id)([ _](question|item|id))?$/i;

/** Pairs of a sheet's question and a model's item. Each source is `3a=Q3.1,3b=Q3.2`, or the path of a two-column CSV file. */
export async function readQuestionMap(sources: readonly string[]): Promise<Record<string, string>> {
  const pairs = new Map<string, string>();
  for (const source of sources) {
    const rows = source.includes("=")
      ? source.split(",").map((pair) => pair.split("=").map((id) => id.trim()))
      : (await readRows(source)).rows.map(({ cells }) => cells.filter(Boolean));
    for (const row of rows.filter((cells) => !cells.every((cell) => HEADING.test(cell)))) {
      const [from, to] = row;
      if (row.length !== 2 || !from || !to) {
        throw new InputError({ code: "question-map-invalid", values: { text: row.join(",") } });
      }
      if (pairs.has(from)) throw new InputError({ code: "question-mapped-twice", values: { question: from } });
      pairs.set(from, to);
    }
  }
  return Object.fromEntries(pairs);
}
