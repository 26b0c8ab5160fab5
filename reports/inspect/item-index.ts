/** Every item in a table, which in a bank is folded by family or into fifties so that any item is two clicks away. */
import { max, range } from "d3-array";
import { maxMark } from "../../core/marks/model.ts";
import { counted, formatNumber } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { type Content, html } from "../page/html.ts";
import { type Column, table } from "../page/table.ts";
import { ADVICE } from "./advice.ts";
import { type FindingsByItem, needsAttention } from "./attention.ts";
import { knownColumns, type Measure } from "./columns.ts";
import { type ItemFacts, itemLink, LONG_LIST } from "./item-facts.ts";
import { statusesOf } from "./item-status.ts";
import { duration, figure, share, signed } from "./wording.ts";

const MEASURES: Measure<ItemFacts>[] = [
  ["Discrimination", ({ observed }) => observed?.discrimination, figure],
  ["Students", ({ students }) => students || undefined, formatNumber],
  ["Usual time", ({ seconds }) => seconds?.[1], duration],
  ["Skipped", ({ skipped }) => skipped, share],
];

const PARAMETERS: Measure<ItemFacts>[] = [
  ["Difficulty", ({ curve }) => curve && -(curve.intercepts.at(-1) ?? 0) / (curve.slope * maxMark(curve)), signed],
  ["Slope", ({ curve }) => curve?.slope, figure],
];

/** The curves' parameters stand in where there are no marks by ability, which say the same more plainly. */
export const showsParameters = (items: readonly ItemFacts[]): boolean =>
  items.some(({ curve }) => curve) && items.every(({ observed }) => observed?.discrimination === undefined);

export function itemIndex(items: readonly ItemFacts[], findings: FindingsByItem): Content {
  const notes = (item: ItemFacts): Content => [
    statusesOf(item).map(({ tag }) => html`<span class="tag">${tag}</span> `),
    findings.get(item.id)?.map(({ kind }) => html`<span class="tag ${ADVICE[kind].level}">${ADVICE[kind].tag}</span> `),
  ];
  const columns: (Column<ItemFacts> | false)[] = [
    { heading: "Item", cell: ({ id }) => itemLink(id) },
    items.some(({ topic }) => topic) && { heading: "Topic", cell: ({ topic }) => topic },
    items.some(({ facility }) => facility !== undefined) && {
      heading: "Marks earned",
      cell: ({ facility }) => bar(facility ?? null),
    },
    ...knownColumns(showsParameters(items) ? [...PARAMETERS, ...MEASURES] : MEASURES, items),
    items.some((item) => statusesOf(item).length > 0 || findings.get(item.id)?.length) && {
      heading: "Notes",
      cell: notes,
    },
  ];
  const shown = columns.filter((column) => column !== false);
  if (items.length <= LONG_LIST) return table("Items", shown, items);
  const folds = foldsOf(items).map(([name, own]) => {
    const flagged = own.filter(({ id }) => needsAttention(findings.get(id))).length;
    const attention = flagged > 0 && html`, <span class="warm">${formatNumber(flagged)} to look at</span>`;
    return html`<details name="items"><summary><b>${name}</b> ${counted(own.length, "item")}${attention}</summary>${table(`Items: ${name}`, shown, own)}</details>`;
  });
  return html`<div class="folds">${folds}</div>`;
}

/** A reader who has an item's name must be able to tell its fold, so families serve only where they begin the names. */
function foldsOf(sorted: readonly ItemFacts[]): [string, ItemFacts[]][] {
  if (sorted.every(({ id, family }) => family && id.startsWith(family))) {
    const families = Map.groupBy(sorted, ({ family = "" }) => family);
    if (families.size <= LONG_LIST && (max(families.values(), ({ length }) => length) ?? 0) <= 2 * LONG_LIST)
      return [...families];
  }
  return range(0, sorted.length, LONG_LIST).map((start) => {
    const own = sorted.slice(start, start + LONG_LIST);
    return [`${own[0].id} to ${own.at(-1)?.id}`, own];
  });
}
