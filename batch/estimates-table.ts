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

export type ResultFormat = "csv" | "jsonl";

export interface EstimatesTable {
  header: string;
  line(estimate: Estimate): string;
}

const PARTS = ["ability", "pacing", "archetype", "speed", "outOfTime", "style"] as const;

/** One column, or several whose cells are written together. */
type CsvColumn = [names: string | string[], cellOf: (estimate: Estimate) => string];

export function estimatesTable(format: ResultFormat, manifest: Manifest, keyParts: KeyParts): EstimatesTable {
  if (format === "jsonl") return { header: "", line: (estimate) => `${JSON.stringify(estimate)}\n` };
  const columns: CsvColumn[] = [
    ...csvColumns(manifest, keyParts),
    ...itemColumns(manifest),
    ...unmarkedColumns(manifest),
    ["thin", (estimate) => spaced([...PARTS.filter((part) => estimate[part]?.thin), ...thinItems(estimate)])],
    ["warnings", ({ warnings }) => spaced(warnings)],
    ...when(manifest.marks, ["changed", (estimate) => listed(changedItems(estimate))]),
    ...paceColumns(manifest),
    ...when(givesAbility(manifest), [
      "ability_without_prior",
      ({ ability }) => decimal(ability?.withoutPrior?.estimate),
    ]),
    ...when(givesAbility(manifest), ["ability_scale_id", ({ ability }) => csvCell(ability?.scaleId)]),
    ["model", ({ model }) => model],
  ];
  return {
    header: csvLine(columns.flatMap(([names]) => names)),
    line(estimate) {
      let line = columns[0][1](estimate);
      for (let column = 1; column < columns.length; column++) line += `,${columns[column][1](estimate)}`;
      return `${line}\n`;
    },
  };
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
    const list = (name: string, cellOf: (own: ItemEstimate) => string): CsvColumn => [
      name,
      (estimate) =>
        Object.values(estimate.items ?? {})
          .map(cellOf)
          .join(";"),
    ];
    return [
      ["items", (estimate) => listed(Object.keys(estimate.items ?? {}))],
      list("items_p_correct", (own) => decimal(own.pCorrect)),
      ...when(
        items.some(isPartial),
        list("items_expected", (own) => decimal(expected(own))),
      ),
      ...when(
        withStrategies.size,
        list("items_strategy", (own) => String(own.strategy?.id ?? "")),
      ),
    ];
  }
  return items.map((item): CsvColumn => {
    const { id } = item;
    const hasExpected = isPartial(item);
    const strategy = withStrategies.has(id) ? strategyCells() : undefined;
    return [
      [`${id}_p_correct`, ...(hasExpected ? [`${id}_expected`] : []), ...(strategy ? strategyNames(id) : [])],
      (estimate) => {
        const own = ownValue(estimate.items, id);
        let cells = decimal(own?.pCorrect);
        if (hasExpected) cells += `,${decimal(expected(own))}`;
        return strategy ? `${cells},${strategy(own?.strategy ?? strategyOn(estimate, id))}` : cells;
      },
    ];
  });
}

const strategyNames = (item: string): string[] => [`${item}_strategy`, `${item}_strategy_label`];

/** For one item. Each of its few strategies is written out once. */
function strategyCells(): (strategy: StrategyEstimate | undefined) => string {
  const written: string[] = [];
  return (strategy) => {
    if (!strategy) return ",";
    written[strategy.id] ??= `${strategy.id},${csvCell(strategy.label)}`;
    return written[strategy.id];
  };
}

function strategyColumns(item: string): CsvColumn {
  const cellsOf = strategyCells();
  return [strategyNames(item), (estimate) => cellsOf(strategyOn(estimate, item))];
}

/** For the items that have strategies and no marks. */
function unmarkedColumns({ marks, strategies }: Manifest): CsvColumn[] {
  const marked = new Set(marks?.items.map(({ id }) => id));
  const ids = strategies?.items.flatMap(({ item, classifier }) => (classifier && !marked.has(item) ? item : [])) ?? [];
  if (ids.length <= MOST_ITEM_COLUMNS) return ids.map(strategyColumns);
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
      ["ability", ({ ability }) => decimal(ability?.estimate)],
      ["ability_se", ({ ability }) => decimal(ability?.se)],
      ["ability_low", ({ ability }) => decimal(ability?.interval[0])],
      ["ability_high", ({ ability }) => decimal(ability?.interval[1])],
      ["ability_from_marks", ({ ability }) => decimal(ability?.fromMarks.estimate)],
      ["ability_from_marks_se", ({ ability }) => decimal(ability?.fromMarks.se)],
    ),
    ...when(logs?.pacing ?? pace?.efficiency, ["p_efficient", ({ pacing }) => decimal(pacing?.pEfficient)]),
    ...when(
      ((logs?.pacing ?? pace?.efficiency)?.rates.length ?? 0) > 2,
      ["p_too_fast", ({ pacing }) => decimal(pacing?.pTooFast)],
      ["p_too_slow", ({ pacing }) => decimal(pacing?.pTooSlow)],
    ),
    ...when(
      marks?.archetypes,
      ["archetype", ({ archetype }) => csvCell(archetype?.id)],
      ["archetype_label", ({ archetype }) => csvCell(archetype?.label)],
      ["archetype_p", ({ archetype }) => decimal(archetype?.probabilities[archetype.id])],
    ),
    ...when(logs?.layout.speedVariance || logs?.layout.items.some(({ answeredBy }) => answeredBy), [
      "effort",
      ({ effort }) => decimal(effort),
    ]),
  ];
}

const paceColumns = ({ pace }: Manifest): CsvColumn[] => [
  ...when(
    pace?.anyItem,
    ["speed", ({ speed }) => decimal(speed?.estimate)],
    ["speed_se", ({ speed }) => decimal(speed?.se)],
    ["p_out_of_time", ({ outOfTime }) => decimal(outOfTime?.probability)],
  ),
  ...when(
    pace,
    ["style", ({ style }) => csvCell(style?.label)],
    ["flags", ({ flags }) => spaced(flags?.map(({ code }) => code))],
  ),
];

function expected(item: ItemEstimate | undefined): number | undefined {
  if (!item) return undefined;
  let total = 0;
  for (let k = 0; k < item.scoreValues.length; k++) total += item.scoreValues[k] * item.scoreProbabilities[k];
  return total;
}

const isPartial = ({ scoreValues }: MarkedItem): boolean => scoreValues.length > 2;

const spaced = (texts?: string[]): string => (texts?.length ? csvCell(texts.join(" ")) : "");

const listed = (ids: string[]): string => (ids.length > 0 ? csvCell(itemsCell(ids)) : "");

const THREE_DIGITS = Array.from({ length: 1000 }, (_, digits) => String(digits).padStart(3, "0"));
const UNDER_ONE = THREE_DIGITS.map((digits) => `0.${digits}`);

/** Six places. A national cohort has millions of these, and `toFixed` takes several times as long. */
function decimal(value: number | undefined): string {
  if (value === undefined) return "";
  const millionths = Math.round(Math.abs(value) * 1e6);
  const whole = Math.floor(millionths / 1e6);
  const fraction = millionths - whole * 1e6;
  const thousandths = Math.floor(fraction / 1000);
  const start = whole === 0 ? UNDER_ONE[thousandths] : `${whole}.${THREE_DIGITS[thousandths]}`;
  return (value < 0 && millionths > 0 ? "-" : "") + start + THREE_DIGITS[fraction - thousandths * 1000];
}
