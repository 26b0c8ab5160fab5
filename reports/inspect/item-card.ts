/** All that the model knows of one item. */
import { max } from "d3-array";
import type { AbilityDistribution } from "../../core/marks/model.ts";
import type { Message } from "../../core/messages/index.ts";
import type { ObservedOption, Quartiles } from "../../core/observed.ts";
import { counted, formatList } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { shortened } from "../cohort/names.ts";
import { type Content, type Html, html } from "../page/html.ts";
import { footnote } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { ADVICE } from "./advice.ts";
import { knownColumns } from "./columns.ts";
import { type Finding, leaksOnlyAnswer } from "./findings.ts";
import { itemCurve } from "./item-curve.ts";
import { type ItemFacts, itemAnchor } from "./item-facts.ts";
import { statusesOf } from "./item-status.ts";
import { strategiesBlock } from "./item-strategies.ts";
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
        html`<li><span class="tag ${level}">${tag}</span> ${evidence} ${level !== "note" && advice}</li>`
      );
    }),
  ].filter(Boolean);
  const panels = [
    curve && html`<h4>Marks earned, by ability</h4>${itemCurve(curve, observed?.bands, ability)}`,
    optionsPanel(item) ?? partialCreditPanel(item),
    workPanel(item),
  ].filter(Boolean);
  return html`\n<article class="item" id="${itemAnchor(id)}"><header><h3>${id}</h3><p>${summary(item)}</p><a href="#items">All items</a></header>${
    notes.length > 0 && html`<ul class="notes">${notes}</ul>`
  }<div class="panels">${panels.map((panel) => html`<div>${panel}</div>`)}</div>${strategiesBlock(item, word)}${logNote(item)}</article>`;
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

function partialCreditPanel({ observed }: ItemFacts): Content {
  if (!observed?.partialCredit) return undefined;
  const rows = observed.partialCredit.map(({ marks: [from, to], students }) => {
    const name = from === to ? counted(from, "mark") : from === 0 ? "Up to half" : "Over half";
    return html`<dt>${name}</dt><dd>${bar(students / observed.students)}</dd>`;
  });
  return html`<h4>Who got what</h4><dl>${rows}</dl>`;
}

function workPanel(item: ItemFacts): Content {
  const work = item.observed?.work;
  const rows: [string, Quartiles | undefined][] = [
    ["Everyone", item.seconds],
    ["Right", work?.secondsFailed && work.secondsPassed],
    ["Not right", work?.secondsPassed && work.secondsFailed],
  ];
  const longest = max(rows, ([, seconds]) => seconds?.[2]) ?? 1;
  const along = (seconds: number): string => `${((100 * seconds) / longest).toFixed(0)}%`;
  const times = rows.map(([name, seconds]) => {
    if (!seconds) return undefined;
    const [lower, middle, upper] = seconds;
    return html`<dt>${name}</dt><dd class="wk-bar"><b>${duration(middle)}</b><span role="img" aria-label="half took from ${duration(lower)} to ${duration(upper)}"><i style="left:${along(lower)};width:${along(upper - lower)}"></i><u style="left:${along(middle)}"></u></span></dd>`;
  });
  const rate = (name: string, value: number | undefined, isKnown: boolean): Content =>
    (value !== undefined || isKnown) && html`<dt>${name}</dt><dd>${value === undefined ? FEW : share(value)}</dd>`;
  const rates = [
    rate("Skipped", item.skipped, work?.skipped === null),
    rate("Rapid guess", item.guessed, work?.guessed === null),
    rate("Came back", item.returned, false),
    rate("Not reached", item.notReached, false),
  ].filter(Boolean);
  const spread =
    item.seconds && footnote(`Half took from ${duration(item.seconds[0])} to ${duration(item.seconds[2])}.`);
  return (
    (item.seconds || rates.length > 0) && [
      item.seconds && html`<h4>Usual time</h4><dl>${times}</dl>${spread}`,
      rates.length > 0 && html`<h4>${item.seconds ? "Skips and guesses" : "Skips"}</h4><dl>${rates}</dl>`,
    ]
  );
}

/** How well the log predicts the mark, and whether that is only because it holds the answer. */
function logNote(item: ItemFacts): Content {
  const { leak, heldOut } = item;
  if (!leak)
    return (
      heldOut?.model.auc &&
      footnote(`From the log alone, the model predicts the mark with AUC ${figure(heldOut.model.auc)}.`)
    );
  const actions = formatList(
    leak.actions.map((action) => `“${shortened(action)}”`),
    3,
  );
  const what = leaksOnlyAnswer(item) ? "The log holds the answer" : "The log gives the mark away";
  return footnote(
    `${what} (${actions}). A linear model predicts the mark with AUC ${figure(leak.aucWith)}, and ${figure(leak.aucWithout)} without it.`,
  );
}
