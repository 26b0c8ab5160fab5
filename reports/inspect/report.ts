/** The item writer's report: what to do first, then how far the model can be trusted, then a card for each item. */
import type { Bundle, Manifest } from "../../core/bundle.ts";
import { type Message, wordMessage } from "../../core/messages/index.ts";
import type { OptionSpelling } from "../../core/messages/options.ts";
import { SMALLEST_CELL } from "../../core/observed.ts";
import { counted, formatList } from "../../core/text.ts";
import { html } from "../page/html.ts";
import { page, type Section } from "../page/page.ts";
import { darkStyles } from "../page/styles.ts";
import { accuracySection, calibrationSection } from "./accuracy.ts";
import { archetypesSection } from "./archetypes.ts";
import { attentionSection, type FindingsByItem, headlines } from "./attention.ts";
import { cautionsOf, trainingNotes } from "./cautions.ts";
import { findingsOf } from "./findings.ts";
import { groupsSection } from "./groups.ts";
import { type CardContext, itemCard } from "./item-card.ts";
import { curveAxes } from "./item-curve.ts";
import { abilityModel, type ItemFacts, itemFacts, LONG_LIST } from "./item-facts.ts";
import { itemIndex, showsParameters } from "./item-index.ts";
import { scaleSection } from "./scale.ts";
import { sensitivitySection } from "./sensitivity.ts";
import { inspectStyles } from "./styles.ts";

export interface ModelReportOptions {
  /** "Items and model" by default. */
  title?: string;
  /** How the reader sets an option that a note advises. By default they can set none, and get no such advice. */
  spell?: OptionSpelling;
}

/**
 * The report on a model and its items, as one HTML file that loads nothing and runs no script. It names no student, but it
 * shows the items' keys.
 *
 * @param bundle From `train` or `openBundle`, of any release. The page has whatever the bundle holds.
 * @param options See `ModelReportOptions`.
 * @example
 * await writeFile("report.html", modelReport(await openBundle("model"), { title: "Year 9 algebra" }));
 */
export function modelReport(
  { id, manifest }: Pick<Bundle, "id" | "manifest">,
  { title = "Items and model", spell }: ModelReportOptions = {},
): string {
  const context: CardContext = {
    ability: manifest.marks?.ability ?? { mean: 0, sd: 1 },
    word: (message) => wordMessage(message, spell),
  };
  const items = itemFacts(manifest);
  const findings = findingsOf(items, context.ability);
  return page({
    kind: "Item and model report",
    title,
    subtitle: "Keep this from students: it can show the items' keys.",
    opening: headlines(manifest, items, findings),
    styles: darkStyles + inspectStyles,
    sections: [
      attentionSection(manifest, findings, cautionsOf(manifest, context.word)),
      accuracySection(manifest, items),
      calibrationSection(manifest),
      groupsSection(manifest, items),
      sensitivitySection(manifest),
      scaleSection(manifest, items),
      archetypesSection(manifest),
      aboutSection(id, manifest, context.word),
      itemsSection(items, findings, context),
    ],
  });
}

function aboutSection(id: string, manifest: Manifest, word: (message: Message) => string): Section {
  const { card, logs, pace } = manifest;
  const scaleId = logs?.ability?.scaleId ?? abilityModel(manifest)?.scaleId;
  const events = card.logs?.events ? `, with ${counted(card.logs.events, "event")}` : "";
  const notes = [
    card.students > 0 && `It was trained on ${counted(card.students, "student")}${events}.`,
    scaleId && html`Its abilities can be compared with those of any model on the scale <code>${scaleId}</code>.`,
    ...Object.entries(pace?.actionKinds ?? {}).map(
      ([kind, names]) => names?.length && `Read as ${kind} actions, as training was told: ${formatList(names, 20)}.`,
    ),
    ...trainingNotes(manifest).map(word),
  ].filter(Boolean);
  return {
    id: "about",
    heading: "About this model",
    body: html`<ul><li>Its id is <code>${id}</code>.</li>${notes.map((note) => html`<li>${note}</li>`)}</ul>`,
  };
}

function itemsSection(
  items: readonly ItemFacts[],
  findings: FindingsByItem,
  context: CardContext,
): Section | undefined {
  if (items.length === 0) return undefined;
  const has = (part: (item: ItemFacts) => unknown): boolean => items.some((item) => part(item) !== undefined);
  const guide = [
    has(({ observed }) => observed?.discrimination) &&
      "Discrimination is how well an item's marks agree with ability on the other items: 0.3 or more is good.",
    showsParameters(items) &&
      "Difficulty is the ability at which full marks and none are equally likely, guessing apart. The higher the slope, the better an item tells abilities apart.",
    has(({ curve }) => curve) &&
      "In each chart, the line is the share of the marks that the model expects at each ability.",
    has(({ observed }) => observed?.bands) &&
      "The dots are what groups of students earned, placed by their other items. Nine dots in ten should fall in the shaded band.",
    has(({ seconds }) => seconds) && "A time's bar covers the middle half of students.",
    has(({ strategies }) => strategies?.strategies[0]) &&
      "A path is put together from steps that many students took, with the usual pause before each. In a step, * is any value but the usual one, and (return) is coming back to the item.",
    `“Right” is over half marks. A figure that would rest on under ${SMALLEST_CELL} students is left out, or is a dash.`,
  ].filter(Boolean);
  const isLong = items.length > LONG_LIST;
  return {
    id: "items",
    heading: "Items",
    lead: isLong && "Open a group to choose an item, or search the page for its name.",
    body: html`${items.length > 1 && html`<div class="index">${itemIndex(items, findings)}</div>`}<ul class="guide" aria-label="How to read an item">${guide.map((line) => html`<li>${line}</li>`)}</ul>${curveAxes(context.ability)}<div class="cards${isLong && " many"}">${items.map((item) => itemCard(item, findings.get(item.id) ?? [], context))}</div>`,
  };
}
