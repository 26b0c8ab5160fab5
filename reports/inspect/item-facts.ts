/** Gathers what a manifest's parts say of each item. Any part may be missing, as from an imported or version 1 bundle. */
import { sum } from "d3-array";
import { MIN_ITEMS_FOR_THETA } from "../../core/assemble.ts";
import type { BankItem } from "../../core/bank/item.ts";
import type { Manifest } from "../../core/bundle.ts";
import type { ClassFigures, Compared } from "../../core/figures.ts";
import { itemAt } from "../../core/marks/irt.ts";
import { type IrtItem, type MarksModel, maxMark } from "../../core/marks/model.ts";
import type { AnswerLeak } from "../../core/model-card.ts";
import { type ObservedItem, type Quartiles, SMALLEST_CELL } from "../../core/observed.ts";
import { ownValue } from "../../core/own-value.ts";
import type { ItemStrategies } from "../../core/strategies/model.ts";
import { type Html, html } from "../page/html.ts";

/** How a group does on an item beside equally able students of the other groups. Gaps are shares of the item's marks. */
export interface GroupBias {
  group: string;
  gap: number;
  crossingGap: number;
  /** Whether the gap changes sign with ability more than it favours the whole group. */
  crosses: boolean;
  isLarge: boolean;
  /** The one group that it was compared with, where there are only two. */
  against?: string;
}

export interface ItemFacts {
  id: string;
  max?: number;
  topic?: string;
  family?: string;
  /** Where its parameters came from, if not from this training's marks alone. */
  source?: IrtItem["source"];
  /** The one that the model learnt. */
  version?: string;
  bank?: BankItem;
  /** Absent where the test has too few items to give ability. */
  curve?: IrtItem;
  /** Whether any part of the model has learnt of it. */
  isKnown: boolean;
  /** Those with a mark in this training or, where nobody has one, with a log. */
  students: number;
  facility?: number;
  seconds?: Quartiles;
  /** Shares of the students who saw it. Each is absent where it is unknown, or under `SMALLEST_CELL` students. */
  skipped?: number;
  guessed?: number;
  returned?: number;
  /** The same, of the students who were to have it. */
  notReached?: number;
  misfits: boolean;
  /** Whether it was left out of the link to the anchor's scale. */
  hasDrifted: boolean;
  /** Only the groups whose gap is flagged. */
  biases: GroupBias[];
  observed?: ObservedItem;
  heldOut?: Compared<ClassFigures>;
  /** Whether its log did no better than its pass rate at predicting the mark. */
  logSaysLittle: boolean;
  leak?: AnswerLeak;
  strategies?: ItemStrategies;
}

/** More items than this are not read down as a list. */
export const LONG_LIST = 50;

/** Against the marks that there are. Absences and a few optional items stay under it. */
const NOT_GIVEN_IN_ONE_PAPER = 0.2;

type TableRow = Record<string, string | number | null>;

/** The model of marks, where it has enough items to give ability. */
export const abilityModel = ({ marks }: Manifest): MarksModel | undefined =>
  marks && marks.items.length >= MIN_ITEMS_FOR_THETA ? marks : undefined;

/** A bank's are in order of name. A paper's are in its own order, then any item that only the logs have. */
export function itemFacts(manifest: Manifest): ItemFacts[] {
  const { card, marks, logs, bank, strategies, pace } = manifest;
  const byItem = <T extends { item: string }>(list: readonly T[] = []): Map<string, T> =>
    new Map(list.map((own) => [own.item, own]));
  const marked = new Map(marks?.items.map((item) => [item.id, item]));
  const paced = new Map(pace?.items.map((item) => [item.id, item]));
  const logged = new Map(logs?.layout.items.map((item) => [item.id, item]));
  const rows = new Map(card.items?.map((row) => [row.item, row]));
  const banked = byItem(bank);
  const observations = byItem(card.observed?.items);
  const thin = byItem(card.logs?.thinItems);
  const drifted = new Set(
    card.marks?.messages.flatMap(({ code, values }) => (code === "link-items-drifted" ? values.items : [])),
  );
  // Where students have different forms, there is no one order in which to run out of time.
  const notGiven = sum(rows.values(), (row) => figureIn(row, "notGiven"));
  const isOnePaper = notGiven <= NOT_GIVEN_IN_ONE_PAPER * sum(rows.values(), (row) => figureIn(row, "students"));
  const leaks = byItem(card.logs?.giveaways);
  const strategiesOf = byItem(strategies?.items);
  const ids = [...new Set([...marked.keys(), ...logged.keys(), ...paced.keys(), ...banked.keys()])];
  if (ids.length > LONG_LIST) ids.sort(new Intl.Collator("en", { numeric: true }).compare);
  return ids.map((id): ItemFacts => {
    const irt = marked.get(id);
    const row = rows.get(id) ?? {};
    const observed = observations.get(id);
    const withMark = observed?.students ?? figureIn(row, "students") ?? 0;
    const visitors = logged.get(id)?.visitors ?? 0;
    const cuts = visitors >= 2 * SMALLEST_CELL ? logged.get(id)?.timing?.secondsCuts : undefined;
    const work = observed?.work;
    const omitted = figureIn(row, "omitted") ?? 0;
    const notReached = figureIn(row, "notReached") ?? 0;
    const seen = (figureIn(row, "students") ?? 0) + omitted;
    return {
      id,
      max: irt ? maxMark(irt) : banked.get(id)?.max,
      topic: banked.get(id)?.topic ?? observed?.topic,
      family: banked.get(id)?.family ?? irt?.family,
      source: irt?.source,
      version: irt?.version,
      bank: banked.get(id),
      curve: abilityModel(manifest) && irt,
      isKnown: marked.has(id) || logged.has(id) || paced.has(id),
      students: withMark || (observed ? (work?.students ?? 0) : irt ? 0 : visitors),
      facility: withMark < SMALLEST_CELL ? undefined : (observed?.facility ?? figureIn(row, "facility")),
      seconds: observed ? work?.seconds : cuts?.[2] ? [cuts[1], cuts[2], cuts[3]] : undefined,
      // The logs tell a skip best. Otherwise it is a blank with marks further on.
      skipped: rate(work?.skipped, work?.students) ?? rate(omitted, seen),
      guessed: rate(work?.guessed, work?.students),
      returned: rate(work?.returned, work?.students),
      notReached: isOnePaper && seen > 0 ? rate(notReached, seen + notReached) : undefined,
      misfits: row.fitFlag === "misfit",
      hasDrifted: drifted.has(id),
      biases: biasesIn(row),
      observed,
      heldOut: ownValue(card.logs?.heldOut.items, id),
      logSaysLittle: thin.has(id),
      leak: leaks.get(id),
      strategies: strategiesOf.get(id),
    };
  });
}

const rate = (count: number | null | undefined, of = 0): number | undefined =>
  count && count >= SMALLEST_CELL ? count / of : undefined;

const figureIn = (row: TableRow, column: string): number | undefined =>
  typeof row[column] === "number" ? row[column] : undefined;

/** The groups that a row of the card's table of items compares. */
export const groupsIn = (row: TableRow = {}): string[] =>
  Object.keys(row).flatMap((column) => /^difFlag:(.*)/s.exec(column)?.[1] ?? []);

function biasesIn(row: TableRow): GroupBias[] {
  const groups = groupsIn(row);
  return groups.flatMap((group) => {
    const flag = row[`difFlag:${group}`];
    if (flag !== "moderate" && flag !== "large") return [];
    const figure = (name: string): number => figureIn(row, `${name}:${group}`) ?? 0;
    return {
      group,
      gap: figure("dif"),
      crossingGap: figure("difCrossing"),
      crosses: Math.abs(figure("difCrossingZ")) > Math.abs(figure("difZ")),
      isLarge: flag === "large",
      against: groups.length === 2 ? groups.find((other) => other !== group) : undefined,
    };
  });
}

/** The share of the item's marks that the model expects at an ability. */
export const expectedShare = (curve: IrtItem, theta: number): number => itemAt(curve, theta).mean / maxMark(curve);

/** `report.html#item-Q7` opens at Q7, whatever else the bank holds. */
export const itemAnchor = (id: string): string => `item-${encodeURIComponent(id.toWellFormed())}`;

export const itemLink = (id: string): Html => html`<a href="#${itemAnchor(id)}">${id}</a>`;
