/** Estimates as CSV or JSON Lines. The columns depend on the model and not on the estimates, so shards can be joined. */

import { MIN_ITEMS_FOR_THETA } from "../core/assemble.ts";
import type { Manifest } from "../core/bundle.ts";
import type { Estimate, ItemEstimate } from "../core/estimate.ts";
import type { MarkedItem } from "../core/marks/model.ts";
import { ownValue } from "../core/own-value.ts";
import { type StrategyEstimate, strategyOn } from "../core/strategies/estimate.ts";
import type { KeyParts } from "../formats/logs/assemble.ts";
import { itemsCell, MOST_ITEM_COLUMNS } from "../formats/logs/sitting-cells.ts";
import { csvCell, csvLine } from "../formats/table/write.ts";
import { type Cell, LineWriter } from "./line-writer.ts";

export type ResultFormat = "csv" | "jsonl";

export interface EstimatesTable {
  header: string;
  /** One for each estimate, as UTF-8. */
  lines(estimates: readonly Estimate[]): Buffer;
}

const PARTS = ["ability", "pacing", "archetype", "speed", "outOfTime", "style"] as const;

/** A column of one item names it, and is given its estimate. */
type CsvColumn = [name: string, cellOf: (estimate: Estimate, own?: ItemEstimate) => Cell, item?: string];

export function estimatesTable(format: ResultFormat, manifest: Manifest, keyParts: KeyParts): EstimatesTable {
  const writer = new LineWriter();
  const tableOf = (header: string, writeLine: (estimate: Estimate) => void): EstimatesTable => ({
    header,
    lines(estimates) {
      for (const estimate of estimates) {
        writeLine(estimate);
        writer.write("\n");
      }
      return writer.take();
    },
  });
  if (format === "jsonl") return tableOf("", (estimate) => writer.write(JSON.stringify(estimate)));
  const columns: CsvColumn[] = [
    ...csvColumns(manifest, keyParts),
    ...itemColumns(manifest),
    ...unmarkedColumns(manifest),
    ["thin", (estimate) => spaced([...PARTS.filter((part) => estimate[part]?.thin), ...thinItems(estimate)])],
    ["warnings", ({ warnings }) => spaced(warnings)],
    ...when(manifest.marks, ["changed", (estimate) => listed(changedItems(estimate))]),
    ...paceColumns(manifest),
    ...when(givesAbility(manifest), ["ability_without_prior", ({ ability }) => ability?.withoutPrior?.estimate]),
    ...when(givesAbility(manifest), ["ability_scale_id", ({ ability }) => csvCell(ability?.scaleId)]),
    ["model", ({ model }) => model],
  ];
  return tableOf(csvLine(columns.map(([name]) => name)), (estimate) => {
    let own: ItemEstimate | undefined;
    for (let place = 0; place < columns.length; place++) {
      const column = columns[place];
      const item = column[2];
      if (item !== undefined && item !== columns[place - 1][2]) own = ownValue(estimate.items, item);
      if (place > 0) writer.write(",");
      writer.write(column[1](estimate, own));
    }
  });
}

const when = (present: unknown, ...columns: CsvColumn[]): CsvColumn[] => (present ? columns : []);

function thinItems({ items }: Estimate): string[] {
  const ids: string[] = [];
  for (const id in items) if (items[id].thin) ids.push(id);
  return ids;
}

const changedItems = ({ items = {} }: Estimate): string[] => Object.keys(items).filter((id) => items[id].changed);

/** A large bank would have thousands of columns, nearly all empty. Its items are listed in a few cells instead, in one order. */
function itemColumns({ marks, strategies }: Manifest): CsvColumn[] {
  const items = marks?.items ?? [];
  const withStrategies = new Set(strategies?.items.flatMap((own) => (own.strategies.length > 0 ? own.item : [])));
  if (items.length > MOST_ITEM_COLUMNS) {
    const all = ({ items }: Estimate): ItemEstimate[] => Object.values(items ?? {});
    return [
      ["items", (estimate) => listed(Object.keys(estimate.items ?? {}))],
      ["items_p_correct", (estimate) => all(estimate).map(({ pCorrect }) => pCorrect)],
      ...when(items.some(isPartial), ["items_expected", (estimate) => all(estimate).map(expected)]),
      ...when(withStrategies.size, [
        "items_strategy",
        (estimate) =>
          all(estimate)
            .map(({ strategy }) => strategy?.id)
            .join(";"),
      ]),
    ];
  }
  return items.flatMap((item): CsvColumn[] => [
    [`${item.id}_p_correct`, (_, own) => own?.pCorrect, item.id],
    ...when(isPartial(item), [`${item.id}_expected`, (_, own) => own && expected(own), item.id]),
    ...when(withStrategies.has(item.id), ...strategyColumns(item.id)),
  ]);
}

function strategyColumns(item: string): CsvColumn[] {
  const strategyOf = (estimate: Estimate, own?: ItemEstimate): StrategyEstimate | undefined =>
    own?.strategy ?? strategyOn(estimate, item);
  // Each of an item's few labels is escaped and encoded once.
  const labels: Buffer[] = [];
  const labelOf = ({ id, label }: StrategyEstimate): Buffer => (labels[id] ??= Buffer.from(csvCell(label)));
  return [
    [`${item}_strategy`, (estimate, own) => csvCell(strategyOf(estimate, own)?.id), item],
    [
      `${item}_strategy_label`,
      (estimate, own) => {
        const strategy = strategyOf(estimate, own);
        return strategy && labelOf(strategy);
      },
      item,
    ],
  ];
}

/** For the items that have strategies and no marks. */
function unmarkedColumns({ marks, strategies }: Manifest): CsvColumn[] {
  const marked = new Set(marks?.items.map(({ id }) => id));
  const ids = strategies?.items.flatMap(({ item, classifier }) => (classifier && !marked.has(item) ? item : [])) ?? [];
  if (ids.length <= MOST_ITEM_COLUMNS) return ids.flatMap(strategyColumns);
  return [
    ["unmarked_items", (estimate) => listed(Object.keys(estimate.strategies ?? {}))],
    [
      "unmarked_items_strategy",
      (estimate) =>
        Object.values(estimate.strategies ?? {})
          .map(({ id }) => id)
          .join(";"),
    ],
  ];
}

const givesAbility = ({ logs, marks }: Manifest): boolean =>
  logs?.ability !== undefined || (marks?.items.length ?? 0) >= MIN_ITEMS_FOR_THETA;

/** Those before the items. */
function csvColumns(manifest: Manifest, keyParts: KeyParts): CsvColumn[] {
  const { logs, marks, pace } = manifest;
  return [
    ...(["student", ...keyParts] as const).map((part): CsvColumn => [part, (estimate) => csvCell(estimate[part])]),
    ...when(
      givesAbility(manifest),
      ["ability", ({ ability }) => ability?.estimate],
      ["ability_se", ({ ability }) => ability?.se],
      ["ability_low", ({ ability }) => ability?.interval[0]],
      ["ability_high", ({ ability }) => ability?.interval[1]],
      ["ability_from_marks", ({ ability }) => ability?.fromMarks.estimate],
      ["ability_from_marks_se", ({ ability }) => ability?.fromMarks.se],
    ),
    ...when(logs?.pacing ?? pace?.efficiency, ["p_efficient", ({ pacing }) => pacing?.pEfficient]),
    ...when(
      ((logs?.pacing ?? pace?.efficiency)?.rates.length ?? 0) > 2,
      ["p_too_fast", ({ pacing }) => pacing?.pTooFast],
      ["p_too_slow", ({ pacing }) => pacing?.pTooSlow],
    ),
    ...when(
      marks?.archetypes,
      ["archetype", ({ archetype }) => csvCell(archetype?.id)],
      ["archetype_label", ({ archetype }) => csvCell(archetype?.label)],
      ["archetype_p", ({ archetype }) => archetype?.probabilities[archetype.id]],
    ),
    ...when(logs?.layout.speedVariance || logs?.layout.items.some(({ answeredBy }) => answeredBy), [
      "effort",
      ({ effort }) => effort,
    ]),
  ];
}

const paceColumns = ({ pace }: Manifest): CsvColumn[] => [
  ...when(
    pace?.anyItem,
    ["speed", ({ speed }) => speed?.estimate],
    ["speed_se", ({ speed }) => speed?.se],
    ["p_out_of_time", ({ outOfTime }) => outOfTime?.probability],
  ),
  ...when(
    pace,
    ["style", ({ style }) => csvCell(style?.label)],
    ["flags", ({ flags }) => spaced(flags?.map(({ code }) => code))],
  ),
];

function expected(item: ItemEstimate): number {
  let total = 0;
  for (let k = 0; k < item.scoreValues.length; k++) total += item.scoreValues[k] * item.scoreProbabilities[k];
  return total;
}

const isPartial = ({ scoreValues }: MarkedItem): boolean => scoreValues.length > 2;

const spaced = (texts?: string[]): string => (texts?.length ? csvCell(texts.join(" ")) : "");

const listed = (ids: string[]): string => (ids.length > 0 ? csvCell(itemsCell(ids)) : "");
