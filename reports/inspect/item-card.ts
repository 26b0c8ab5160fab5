/** All that the model knows of one item. */
import { max, sum } from "d3-array";
import type { AbilityDistribution } from "../../core/marks/model.ts";
import type { Message } from "../../core/messages/index.ts";
import { type ObservedOption, SMALLEST_CELL } from "../../core/observed.ts";
import { counted, formatList } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { shortened } from "../cohort/names.ts";
import { type Content, type Html, html } from "../page/html.ts";
import { footnote } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { ADVICE } from "./advice.ts";
import { knownColumns } from "./columns.ts";
import { itemCurve } from "./item-curve.ts";
import { type ItemFacts, itemAnchor } from "./item-facts.ts";
import { statusesOf } from "./item-status.ts";
import { strategiesBlock } from "./item-strategies.ts";
import { type Finding, leaksOnlyAnswer } from "./rules.ts";
import { duration, FEW, figure, share } from "./wording.ts";

export interface CardContext {
  ability: AbilityDistribution;
  word: (message: Message) => string;
}

export function itemCard(item: ItemFacts, findings: readonly Finding[], { ability, word }: CardContext): Html {
  const { id, curve, observed } = item;
  const notes = [
    ...statusesOf(item).map(({ tag, explanation }) => html`<li><span class="tag">${tag}</span> ${explanation}</li>`),
    ...findings.map(({ kind, evidence }) => {
      const { level, tag, advice } = ADVICE[kind];
      // The strategies below say the same at greater length.
      return (
        kind !== "method" &&
        html`<li><span class="tag ${level}">${tag}</span> ${evidence} <span class="advice">${advice}</span></li>`
      );
    }),
  ].filter(Boolean);
  const blocks = [
    curve && html`<h4>Marks earned, by ability</h4>${itemCurve(curve, observed?.bands, ability)}`,
    optionsPanel(item) ?? partialCreditPanel(item),
    timesPanel(item),
    ratesPanel(item),
  ].filter(Boolean);
  // Three fit across the page, and the last two are short.
  const panels = blocks.length > 3 ? [blocks[0], blocks[1], blocks.slice(2)] : blocks;
  const none = item.strategies?.none;
  const onLogs = [
    none && (none.code === "strategies-no-groups" ? "No distinct ways of working were found." : word(none)),
    logNote(item),
  ]
    .filter(Boolean)
    .join(" ");
  return html`\n<article class="item" id="${itemAnchor(id)}"><header><h3>${id}</h3><p>${summary(item)}</p><a href="#items">All items</a></header>${
    notes.length > 0 && html`<ul class="notes">${notes}</ul>`
  }<div class="panels">${panels.map((panel) => html`<div>${panel}</div>`)}</div>${strategiesBlock(item)}${onLogs && footnote(onLogs)}</article>`;
}

function summary({ topic, family, version, max: outOf, students, facility, observed }: ItemFacts): string {
  return [
    topic,
    family !== undefined && `family ${family}`,
    version !== undefined && `version ${version}`,
    outOf !== undefined && counted(outOf, "mark"),
    students > 0 && counted(students, "student"),
    facility !== undefined && `${share(facility)} earned`,
    observed?.discrimination !== undefined && `discrimination ${figure(observed.discrimination)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function optionsPanel({ id, observed, bank, curve }: ItemFacts): Content {
  const { options, choosers = 1 } = observed ?? {};
  if (!options) return undefined;
  const columns: Column<ObservedOption>[] = [
    {
      heading: "Option",
      cell: ({ option, isKey }) => [shortened(option), isKey && html` <span role="img" aria-label="the key">✓</span>`],
    },
    {
      heading: "All",
      cell: ({ students, isKey }) => bar(students / choosers, { text: share(students / choosers), warm: !isKey }),
    },
    ...knownColumns<ObservedOption>(
      [
        ["Weakest third", ({ ofWeakest }) => ofWeakest, share],
        ["Strongest third", ({ ofStrongest }) => ofStrongest, share],
      ],
      options,
    ),
  ];
  const unused = (bank?.options ?? curve?.options ?? 0) - options.length;
  return html`<h4>Who chose what</h4>${table(`Options chosen on ${id}`, columns, options)}${
    unused > 0 && footnote(`${counted(unused, "more option")} drew ${FEW}${unused > 1 ? " each" : ""}.`)
  }`;
}

function partialCreditPanel({ observed, max: outOf }: ItemFacts): Content {
  if (!observed?.partialCredit) return undefined;
  const { partialCredit, students: all } = observed;
  const nameOf = (from: number, to: number): string => {
    if (from !== to) return from === 0 ? "Up to half" : "Over half";
    return from === 0 ? "No marks" : from === outOf ? "Full marks" : counted(from, "mark");
  };
  const row = (name: string, students: number): Html => html`<dt>${name}</dt><dd>${bar(students / all)}</dd>`;
  const rest = all - sum(partialCredit, ({ students }) => students);
  return html`<h4>Who got what</h4><dl>${partialCredit.map(({ marks, students }) => row(nameOf(...marks), students))}${
    rest >= SMALLEST_CELL && row("Other marks", rest)
  }</dl>`;
}

function timesPanel({ seconds, observed }: ItemFacts): Content {
  if (!seconds) return undefined;
  const { secondsPassed, secondsFailed } = observed?.work ?? {};
  const rows = Object.entries(
    secondsPassed && secondsFailed
      ? { Everyone: seconds, Right: secondsPassed, "Not right": secondsFailed }
      : { Everyone: seconds },
  );
  const longest = max(rows, ([, [, , upper]]) => upper) as number;
  const along = (time: number): string => `${((100 * time) / longest).toFixed(0)}%`;
  const bars = rows.map(
    ([name, [lower, middle, upper]]) =>
      html`<dt>${name}</dt><dd class="wk-bar"><b>${duration(middle)}</b><span role="img" aria-label="half took from ${duration(lower)} to ${duration(upper)}"><i style="left:${along(lower)};width:${along(upper - lower)}"></i><u style="left:${along(middle)}"></u></span></dd>`,
  );
  return html`<h4>Usual time</h4><dl>${bars}</dl>${footnote(`Half took from ${duration(seconds[0])} to ${duration(seconds[2])}.`)}`;
}

function ratesPanel({ skipped, guessed, returned, notReached, observed }: ItemFacts): Content {
  const row = (name: string, rate: number | undefined, count?: number | null): Content =>
    (rate !== undefined || count === null) && html`<dt>${name}</dt><dd>${rate === undefined ? FEW : share(rate)}</dd>`;
  const rows = [
    row("Skipped", skipped, observed?.work?.skipped),
    row("Rapid guess", guessed, observed?.work?.guessed),
    // Where nearly all return, it is the player that takes them back, as when it submits every item at the end.
    (returned ?? 0) < 0.9 && row("Came back", returned),
    row("Not reached", notReached),
  ].filter(Boolean);
  return rows.length > 0 && html`<h4>Skips and guesses</h4><dl>${rows}</dl>`;
}

/** How well the log predicts the mark, and whether that is only because it holds the answer. */
function logNote(item: ItemFacts): string | undefined {
  const { leak, heldOut, logSaysLittle } = item;
  if (leak) {
    const actions = formatList(
      leak.actions.map((action) => `“${shortened(action)}”`),
      3,
    );
    const what = leaksOnlyAnswer(item) ? "The log holds the answer" : "The log gives the mark away";
    return `${what} (${actions}): a linear model predicts the mark with AUC ${figure(leak.aucWith)}, and ${figure(leak.aucWithout)} without it.`;
  }
  if (!heldOut?.model.auc) return undefined;
  if (logSaysLittle) return "The log alone does not predict the mark.";
  const { auc } = heldOut.model;
  return `The log alone predicts the mark with AUC ${figure(auc)}${auc > 0.99 ? ", so it probably holds the answer" : ""}.`;
}
