/** Whether the items and the estimates serve each group, and each level of ability, alike. */
import type { Manifest } from "../../core/bundle.ts";
import type { Breakdown } from "../../core/figures.ts";
import type { ObservedGroup } from "../../core/observed.ts";
import { formatNumber } from "../../core/text.ts";
import { type Content, html } from "../page/html.ts";
import { footnote, type Section } from "../page/page.ts";
import { table } from "../page/table.ts";
import { knownColumns, type Measure } from "./columns.ts";
import { groupsIn, type ItemFacts } from "./item-facts.ts";
import { capitalised, figure, share, signed } from "./wording.ts";

interface GroupRow extends Partial<Breakdown> {
  name: string;
  observed?: ObservedGroup;
  /** Absent where its items were not compared with the other groups'. */
  harderItems?: number;
}

/** As many as the items are compared for. */
const MOST_GROUPS = 20;

const MEASURES: Measure<GroupRow>[] = [
  ["Students", ({ observed, figures }) => observed?.students ?? figures?.ability?.count, formatNumber],
  ["Marks earned", ({ observed }) => observed?.earned, share],
  ["Mean ability", ({ observed }) => observed?.ability, signed],
  ["Items harder for them", ({ harderItems }) => harderItems, formatNumber],
  ["Right answer: AUC", ({ figures }) => figures?.allItems?.model.auc, figure],
  ["Calibration error", ({ figures }) => figures?.allItems?.model.calibrationError, (error) => figure(error, 3)],
  ["Use of time: AUC", ({ figures }) => figures?.pacing?.model.auc, figure],
  ["Ability's bias", ({ figures }) => (figures?.ability?.logsAndMarks ?? figures?.ability?.model)?.bias, signed],
  ["Bias from marks alone", ({ figures }) => figures?.ability?.marksAlone?.bias, signed],
];

export function groupsSection({ card }: Manifest, items: readonly ItemFacts[]): Section | undefined {
  if (card.students === 0) return undefined;
  const { byGroup = [], byAbilityBand = [] } = card.logs?.heldOut ?? {};
  const observed = card.observed?.groups ?? [];
  const compared = groupsIn(card.items?.[0]);
  const largest = [...new Set([...observed.map(({ group }) => group), ...compared])];
  const names = largest.length > 0 ? largest : byGroup.slice(0, MOST_GROUPS).map(({ name }) => name);
  const groups = names.map(
    (name): GroupRow => ({
      name,
      figures: byGroup.find((own) => own.name === name)?.figures,
      observed: observed.find(({ group }) => group === name),
      harderItems: card.items?.some((row) => typeof row[`dif:${name}`] === "number")
        ? items.filter(({ biases }) => biases.some(({ group, gap, crosses }) => group === name && gap < 0 && !crosses))
            .length
        : undefined,
    }),
  );
  const breakdown = (heading: string, rows: readonly GroupRow[]): Content => {
    const columns = knownColumns(MEASURES, rows);
    return (
      columns.length > 0 &&
      table(`Figures by ${heading.toLowerCase()}`, [{ heading, cell: ({ name }) => name }, ...columns], rows)
    );
  };
  const ofGroups = breakdown("Group", groups);
  const ofBands = breakdown(
    "Ability",
    byAbilityBand.map((band) => ({ ...band, name: capitalised(band.name) })),
  );
  const notes = [
    groups.some(({ harderItems }) => harderItems !== undefined) &&
      "An item is harder for a group when its students do worse on it than equally able students elsewhere.",
    groups.some(({ figures }) => figures?.ability?.marksAlone?.bias !== undefined) &&
      "Bias is the estimate less the truth. Some is usual, since estimates lean toward the mean: what matters is whether the logs add to it.",
    names.length === MOST_GROUPS && `At most ${MOST_GROUPS} groups are shown.`,
  ].filter(Boolean);
  return {
    id: "groups",
    heading: "Groups",
    body: [
      ofGroups ||
        html`<p>Fairness between groups was not checked: training was given no groups of a size to compare.</p>`,
      notes.length > 0 && footnote(notes.join(" ")),
      ofBands && html`<h3>Accuracy for weaker and stronger students</h3>${ofBands}`,
    ],
  };
}
