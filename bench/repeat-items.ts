import { range } from "d3-array";
import type { Manifest } from "../core/bundle.ts";

/** The manifest with each item `times` over, as `Q1.1`, `Q1.2` and so on, in the parts that the report reads. It cannot score. */
export function repeatItems(manifest: Manifest, times: number): Manifest {
  const { marks, strategies, card } = manifest;
  const repeat = <Row extends object>(rows: readonly Row[], key: string): Row[] =>
    rows.flatMap((row) => range(1, times + 1).map((copy) => ({ ...row, [key]: `${row[key as keyof Row]}.${copy}` })));
  return {
    ...manifest,
    logs: undefined,
    pace: undefined,
    marks: marks && { ...marks, items: repeat(marks.items, "id") },
    strategies: strategies && { ...strategies, items: repeat(strategies.items, "item") },
    card: {
      ...card,
      items: card.items && repeat(card.items, "item"),
      logs: card.logs && { ...card.logs, giveaways: repeat(card.logs.giveaways, "item") },
      observed: card.observed && { ...card.observed, items: repeat(card.observed.items, "item") },
    },
  };
}
