/** Held-out accuracy beside the baselines, and calibration. */
import { dot, line } from "@observablehq/plot";
import { sum } from "d3-array";
import type { Manifest } from "../../core/bundle.ts";
import {
  type AbilityFigures,
  abilityVariants,
  besideBaselines,
  type CalibrationBin,
  type ClassFigures,
  type Compared,
  type ComparedAbility,
  isJudgedByHalves,
  type NamedFigures,
} from "../../core/figures.ts";
import type { MarksCard } from "../../core/marks/model.ts";
import { wordMessage } from "../../core/messages/index.ts";
import type { PacingCard } from "../../core/pace/model.ts";
import { counted, percent } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { PALETTE } from "../charts/plot.ts";
import { type Content, type Html, html } from "../page/html.ts";
import { footnote, type Section, sideBySide } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { chart } from "./chart.ts";
import { knownColumns } from "./columns.ts";

import type { ItemFacts } from "./item-facts.ts";
import { capitalised, figure, points, share, signed } from "./wording.ts";

const USE_OF_TIME = "went on to use their time well";

export function accuracySection({ card, logs }: Manifest, items: readonly ItemFacts[]): Section {
  const { allItems, ability, pacing } = card.logs?.heldOut ?? {};
  // A version 1 card's figures for theta are those of a network that is no longer served.
  const isServed = card.logs?.scripted !== undefined || logs?.ability !== undefined;

  const blocks = [
    allItems && logsBlock(allItems, items.filter(({ leak }) => leak).length),
    card.marks && card.marks.figures.length > 0 && marksBlock(card.marks),
    ability && isServed && abilityBlock(ability),
    pacing &&
      html`<h3>Good use of time</h3>${classTable("Predicting good use of time", besideBaselines(pacing), USE_OF_TIME)}`,
    card.pacing && derivedPacingBlock(card.pacing),
  ].filter(Boolean);
  const section = { id: "accuracy", heading: "Accuracy" };
  if (blocks.length === 0)
    return {
      ...section,
      body: html`<p>No students were held out to test this model, so its accuracy is not known.</p>`,
    };
  return {
    ...section,
    lead: "On students held out of fitting. A model earns its place by beating the baselines: “flat” gives everyone the same estimate, and “linear” is a plain regression on the same logs.",
    body: html`${blocks}${footnote([(allItems || pacing || card.pacing) && "AUC is 0.5 by chance and 1 at best. ", (allItems || pacing) && "Kappa is agreement beyond chance. ", "For log loss and the errors, lower is better. The same students also tuned the model, which flatters a small cohort: “workings evaluate” is the stricter test."])}`,
  };
}

const numbers = <Figures>(heading: string, text: (figures: Figures) => string): Column<NamedFigures<Figures>> => ({
  heading,
  cell: ({ figures }) => text(figures),
  numeric: true,
});

const MODEL: Column<{ name: string }> = { heading: "Model", cell: ({ name }) => capitalised(name) };

type ClassRow = NamedFigures<Pick<ClassFigures, "auc" | "logLoss"> & Partial<ClassFigures>>;

/** The served model is the first row. */
function classTable(caption: string, rows: readonly ClassRow[], outcome: string): Content {
  const columns: Column<ClassRow>[] = [
    MODEL,
    { heading: "AUC", cell: ({ figures }) => bar(figures.auc, { text: figure(figures.auc), tick: 0.5 }) },
    ...knownColumns<ClassRow>(
      [
        ["Kappa", ({ figures }) => figures.kappa, figure],
        ["Log loss", ({ figures }) => figures.logLoss, (loss) => figure(loss, 3)],
        ["Calibration error", ({ figures }) => figures.calibrationError, (error) => figure(error, 3)],
      ],
      rows,
    ),
  ];
  const { auc } = rows[0].figures;
  return [
    auc !== null &&
      html`<p>Given a student who ${outcome} and one who did not, the model tells which is which ${auc > 0.995 ? "nearly always" : `about ${percent(auc)} of the time`}.</p>`,
    table(caption, columns, rows),
  ];
}

function logsBlock(compared: Compared<ClassFigures>, keyed: number): Html {
  const flattered =
    keyed > 0 &&
    html`<p>On ${counted(keyed, "item")} one action in the log, such as the answer itself, gives the mark away. There the model has learnt the key, not how students work, and these figures flatter it.</p>`;
  return html`<h3>A right answer, from the item's log</h3>${flattered}${classTable("Predicting a right answer", besideBaselines(compared), "got an item right")}`;
}

function marksBlock({ figures, heldOutStudents }: MarksCard): Html {
  const columns: Column<NamedFigures<MarksCard["figures"][number]>>[] = [
    MODEL,
    { heading: "Predicted rightly", cell: (row) => bar(row.figures.accuracy) },
    numbers("Log loss", ({ logLoss }) => figure(logLoss, 3)),
    numbers("Calibration error", ({ calibrationError }) => figure(calibrationError, 3)),
  ];
  const rows = figures.map((own) => ({ name: own.model, figures: own }));
  return html`<h3>A right answer, from marks on the other items</h3><p>On ${counted(heldOutStudents, "student")}. A right answer is over half marks.</p>${table("Predicting a right answer from other marks", columns, rows)}`;
}

function abilityBlock(ability: ComparedAbility): Html {
  const columns: Column<NamedFigures<AbilityFigures>>[] = [
    MODEL,
    { heading: "Correlation", cell: ({ figures }) => bar(figures.r, { text: figure(figures.r) }) },
    numbers("Error (RMSE), in SDs", ({ rmseInSds }) => figure(rmseInSds)),
    numbers("Bias", ({ bias }) => signed(bias)),
    numbers("Within the 90% interval", ({ coverage }) => share(coverage)),
  ];
  const judged = isJudgedByHalves(ability)
    ? "Each estimate is from half of a student's items and is judged by the other half, so the whole test does better."
    : "Against the ability that was given in training.";
  return html`<h3>Ability</h3><p>${judged}</p>${table("Estimating ability", columns, abilityVariants(ability))}`;
}

function derivedPacingBlock({ derivedFrom, rates, heldOut }: PacingCard): Html {
  const rows = [
    { name: "Workings", figures: heldOut },
    { name: "flat baseline", figures: { auc: 0.5, logLoss: heldOut.flatLogLoss } },
  ];
  const [efficient, tooFast, tooSlow] = rates.map(share);
  return html`<h3>Good use of time</h3><p>${wordMessage({ code: "pacing-derived", values: { from: derivedFrom } })} By that rule ${efficient} were efficient, ${tooFast} too fast and ${tooSlow} too slow.</p>${classTable("Predicting good use of time", rows, USE_OF_TIME)}`;
}

export function calibrationSection({ card }: Manifest): Section | undefined {
  const { allItems, pacing } = card.logs?.heldOut ?? {};
  const charts = [
    calibrationChart("A right answer, from the log", allItems?.calibration),
    calibrationChart("A right answer, from other marks", card.marks?.calibration),
    calibrationChart("Good use of time", pacing?.calibration),
  ].filter(Boolean);
  if (charts.length === 0) return undefined;
  return {
    id: "calibration",
    heading: "Calibration",
    lead: "When the model says 70%, does it happen seven times in ten? Each dot is about a tenth of the predictions, and should lie on the line.",
    body: sideBySide(...charts),
  };
}

function calibrationChart(title: string, bins: readonly CalibrationBin[] = []): Content {
  if (bins.length === 0) return undefined;
  const error =
    sum(bins, (bin) => bin.count * Math.abs(bin.observed - bin.predicted)) / sum(bins, ({ count }) => count);
  const finding = `The chances are out by ${error < 0.01 ? "under 1 percentage point" : points(error)} on average.`;
  const axis = { domain: [0, 1], ticks: 5, tickFormat: percent };
  const drawn = chart(
    `${title}. ${finding}`,
    { ...axis, label: "Chance given" },
    { ...axis, label: "How often it happened" },
    [
      line([0, 1], { x: (end) => end, y: (end) => end, strokeWidth: 1, strokeDasharray: "3 3" }),
      dot(bins, { x: "predicted", y: "observed", fill: PALETTE[0], r: 4.5 }),
    ],
  );
  return html`<h3>${title}</h3>${drawn}${footnote(finding)}`;
}
