/** The top of the report: the figures that size the model up, then what to do, the gravest first. */
import { sort } from "d3-array";
import { MIN_ITEMS_FOR_THETA } from "../../core/assemble.ts";
import type { Manifest } from "../../core/bundle.ts";
import { counted, formatNumber } from "../../core/text.ts";
import { type Content, type Html, html } from "../page/html.ts";
import { type KeyFigure, keyFigures, type Section } from "../page/page.ts";
import { ADVICE, type Advice, type FindingKind } from "./advice.ts";
import { abilityModel, type ItemFacts, itemLink } from "./item-facts.ts";
import type { Finding } from "./rules.ts";
import { figure } from "./wording.ts";

export type FindingsByItem = ReadonlyMap<string, readonly Finding[]>;

const LEVEL_NAMES: Record<Advice["level"], string> = { fix: "Check first", review: "Review", note: "For information" };
/** The rest of a kind are one click away. */
const SHOWN: Record<Advice["level"], number> = { fix: 6, review: 4, note: 2 };

export const needsAttention = (findings: readonly Finding[] = []): boolean =>
  findings.some(({ kind }) => ADVICE[kind].level !== "note");

export function headlines({ card }: Manifest, items: readonly ItemFacts[], findings: FindingsByItem): Html {
  const all = [...findings.values()];
  const grave = all.filter((own) => own.some(({ kind }) => ADVICE[kind].level === "fix")).length;
  const retired = items.length - findings.size;
  const reliability = card.observed?.reliability;
  const tiles: (KeyFigure | false)[] = [
    {
      label: "Items",
      value: formatNumber(items.length),
      detail: retired > 0 ? `${formatNumber(retired)} retired` : "",
    },
    {
      label: "Need attention",
      value: formatNumber(all.filter(needsAttention).length),
      detail: grave > 0 ? `${formatNumber(grave)} to check first` : "",
    },
    {
      label: "Students",
      value: formatNumber(card.students),
      detail: card.attempts > card.students ? `in ${counted(card.attempts, "attempt")}` : "in training",
    },
    reliability !== undefined && {
      label: "Reliability",
      value: figure(reliability),
      detail: `ability from marks is ${reliability >= 0.85 ? "dependable" : reliability >= 0.7 ? "a fair guide" : "only a rough guide"}`,
    },
  ];
  return keyFigures(tiles.filter((tile) => tile !== false));
}

export function attentionSection(manifest: Manifest, findings: FindingsByItem, cautions: readonly Content[]): Section {
  const all = [...findings.values()].flat();
  const byKind = Map.groupBy(all, ({ kind }) => kind);
  const blocks = (isNote: boolean): Html[] =>
    (Object.keys(ADVICE) as FindingKind[]).flatMap((kind) => {
      const own = byKind.get(kind);
      return own && (ADVICE[kind].level === "note") === isNote ? findingBlock(ADVICE[kind], own) : [];
    });
  const ofModel =
    cautions.length > 0 &&
    block(
      "review",
      "Before you rely on the estimates",
      html`<ul>${cautions.map((text) => html`<li>${text}</li>`)}</ul>`,
    );
  const gap = whatWasNotChecked(manifest);
  const allClear = !needsAttention(all) && html`<p>${gap ? "No fault was found." : "No item shows a fault."}</p>`;
  return {
    id: "attention",
    heading: "What needs attention",
    body: [allClear, gap && html`<p>${gap}</p>`, blocks(false), ofModel, blocks(true)],
  };
}

/** Silence about an item must not pass for a clean bill of health. */
function whatWasNotChecked(manifest: Manifest): string | undefined {
  const { card, marks } = manifest;
  if (card.students === 0) return "This model holds no student's work, so only the items' curves were checked.";
  if (!marks) return "This model was trained without marks, so keys, difficulty and discrimination were not checked.";
  if (!card.observed)
    return "This model does not hold who chose what, or marks by ability, so keys and discrimination were not checked. Train it again for those.";
  if (!abilityModel(manifest))
    return `Under ${MIN_ITEMS_FOR_THETA} items give no ability, so there are no curves, and keys and discrimination were not checked.`;
  return undefined;
}

const block = (level: Advice["level"], heading: Content, body: Content): Html =>
  html`<div class="finding ${level}"><h3><span class="level">${LEVEL_NAMES[level]}</span> ${heading}</h3>${body}</div>`;

function findingBlock({ level, heading, advice }: Advice, findings: readonly Finding[]): Html {
  const sorted = sort(findings, ({ size }) => -size);
  const list = (some: readonly Finding[]): Html =>
    html`<dl>${some.map(({ item, evidence }) => html`<dt>${itemLink(item)}</dt><dd>${evidence}</dd>`)}</dl>`;
  const shown = sorted.length <= SHOWN[level] + 1 ? sorted.length : SHOWN[level];
  const rest = sorted.slice(shown);
  const more =
    rest.length > 0 && html`<details><summary>${counted(rest.length, "more item")}</summary>${list(rest)}</details>`;
  return block(level, heading, html`${list(sorted.slice(0, shown))}${more}<p class="advice">${advice}</p>`);
}
