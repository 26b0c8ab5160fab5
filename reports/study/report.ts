/** The study as one page: for each level, accuracy, training time, loss curves and the learning curve. */
import { greatest } from "d3-array";
import {
  type ConfigurationResult,
  type FigureName,
  type ItemResult,
  type LevelResult,
  meanFigure,
  migrateStudy,
  type PacingResult,
  type Study,
  type StudyFigures,
  type TargetResult,
  type VariabilityMeasure,
} from "../../core/study.ts";
import { counted, decimal, formatList, formatNumber, percent } from "../../core/text.ts";
import { heatGrid } from "../charts/heat-grid.ts";
import { type Html, html } from "../page/html.ts";
import { footnote, type KeyFigure, keyFigures, page, type Section, sideBySide } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { accuracyChart, learningCurveChart, lossCurves, timeChart, variabilityChart } from "./charts.ts";
import { pacingSection } from "./pacing.ts";
import { shapByItem, shapTables } from "./shap.ts";
import { configurationName, enoughStudentsFinding, FIGURE_LABELS, figureNames, withError } from "./wording.ts";

type ItemLevel = NonNullable<Study["item"]>;

const MEASURES: { measure: VariabilityMeasure; label: string; format: (value: number) => string }[] = [
  { measure: "meanActions", label: "Mean actions", format: (value) => decimal(value, 1) },
  { measure: "distinctActions", label: "Distinct actions", format: formatNumber },
  { measure: "commonestActionShare", label: "Commonest action", format: percent },
  { measure: "commonestScoreShare", label: "Commonest score", format: percent },
];

/**
 * Makes the report of a study.
 *
 * @param stored What `runStudy` returned, or a parsed study.json from this release or an earlier one.
 * @returns One HTML page, which needs no other file and runs no script.
 * @throws InputError where it is not a study, or a later release wrote it.
 * @example
 * await writeFile("report.html", studyReport(JSON.parse(await readFile("study.json", "utf8"))));
 */
export function studyReport(stored: Study): string {
  const study = migrateStudy(stored);
  const { test, item, pacing, students, folds } = study;
  return page({
    kind: "Study",
    title: "What the logs predict",
    subtitle: `${counted(students, "student")} in ${counted(folds, "fold")}. Every figure is on students that the model had not seen.`,
    opening: keyFigures([
      ...(test ? headlines("Ability", test) : []),
      ...(item ? headlines("Items", item) : []),
      ...(pacing && !(test && item) ? pacingHeadlines(pacing) : []),
    ]),
    sections: [
      test && {
        id: "test",
        heading: "Ability from the whole test",
        lead:
          test.scale === "theta"
            ? "No ability measure was given, so the networks predict IRT's estimate from each student's marks. They read no marks."
            : "The networks predict the ability measure that was given. They read no marks.",
        body: html`${levelBody(test, "", lossCurves(test.configurations, "Squared error"))}
          ${shapTables(test, "What the networks lean on", "standard deviations of ability")}`,
      },
      item && itemSection(item),
      item && variabilitySection(item, study.itemsLeftOut),
      pacing && pacingSection(pacing),
      methodSection(study),
    ],
  });
}

const foldMean = (figures: StudyFigures, name: FigureName): number | null => figures[name]?.mean ?? null;

const bestOf = ({ configurations }: TargetResult, name: FigureName): ConfigurationResult =>
  greatest(configurations, ({ figures }) => foldMean(figures, name) ?? -1) ?? configurations[0];

function headlines(subject: string, level: LevelResult): KeyFigure[] {
  const { mainFigure, linear, configurations } = level;
  const best = bestOf(level, mainFigure);
  const [without, withExpert] = [false, true].map((wanted) => {
    const own = configurations.filter(({ expert }) => expert === wanted);
    return decimal(meanFigure(own, mainFigure));
  });
  const label = FIGURE_LABELS[mainFigure];
  return [
    {
      label: `${subject}: best ${label}`,
      value: decimal(foldMean(best.figures, mainFigure)),
      detail: configurationName(best),
    },
    { label: `${subject}: mean ${label}`, value: withExpert, detail: `with expert features; ${without} without` },
    { label: `${subject}: linear ${label}`, value: decimal(foldMean(linear, mainFigure)), detail: "The baseline" },
  ];
}

function pacingHeadlines({ horizons }: PacingResult): KeyFigure[] {
  return horizons.map(({ minutes, network, linear }) => ({
    label: `Pacing: AUC at ${counted(minutes, "minute")}`,
    value: decimal(foldMean(network, "auc")),
    detail: `BiLSTM; ${decimal(foldMean(linear, "auc"))} from speed`,
  }));
}

function levelBody(level: LevelResult, lossesOf: string, losses: Html): Html {
  return html`${sideBySide(accuracyChart(level), timeChart(level))}
    <h3>Every configuration</h3>${configurationsTable(level)}
    ${footnote("Means over the folds, ± one standard error. A gap of under two standard errors may well be chance, and the best of many is flattered by being chosen.")}
    <h3>Loss curves${lossesOf}</h3>${losses}
    ${footnote("The first fold. Solid lines are validation loss, and dashed lines training loss. Each network keeps the weights of its lowest validation loss.")}
    <h3>How many students are enough</h3><p>${enoughStudentsFinding(level)}</p>
    ${level.learningCurve.points.length > 1 && learningCurveChart(level)}`;
}

function configurationsTable(level: LevelResult): Html {
  type ModelRow = { name: string; figures: StudyFigures } & Partial<ConfigurationResult>;
  const figureColumn = (name: FigureName): Column<ModelRow> => ({
    heading: FIGURE_LABELS[name],
    numeric: true,
    cell: ({ figures }) => withError(figures[name]),
  });
  const students = level.learningCurve.points.at(-1)?.students ?? Number.NaN;
  const parameterColumns: Column<ModelRow>[] = [
    { heading: "Parameters", numeric: true, cell: ({ parameters }) => (parameters ? formatNumber(parameters) : "–") },
    {
      heading: "Per student",
      numeric: true,
      cell: ({ parameters }) => decimal(parameters ? parameters / students : null, 1),
    },
  ];
  const columns: Column<ModelRow>[] = [
    { heading: "Network (layers × units)", cell: ({ name }) => name },
    ...figureNames(level).map(figureColumn),
    ...(level.configurations[0].parameters === undefined ? [] : parameterColumns),
    { heading: "Epochs", numeric: true, cell: ({ epochs }) => decimal(epochs ?? null, 0) },
    { heading: "Converged", numeric: true, cell: ({ converged }) => percent(converged ?? null) },
    { heading: "Seconds a fit", numeric: true, cell: ({ seconds }) => decimal(seconds ?? null) },
  ];
  const networks = level.configurations.map((result) => ({ name: configurationName(result), ...result }));
  return table("Every configuration's figures", columns, [
    ...networks,
    { name: "Linear baseline", figures: level.linear },
  ]);
}

const meanAucOf = ({ configurations }: ItemResult): number | null => meanFigure(configurations, "auc");

function itemSection(level: ItemLevel): Section {
  const ranked = level.items.toSorted((a, b) => (meanAucOf(a) ?? 0) - (meanAucOf(b) ?? 0));
  const typical = ranked[Math.floor(ranked.length / 2)];
  const lossesOf = ` for ${typical.item}${ranked.length > 1 ? ", an item of middling accuracy" : ""}`;
  const cell = (figures: StudyFigures): { text: string; share: number | null } => {
    const auc = foldMean(figures, "auc");
    return { text: decimal(auc).replace(/^0/, ""), share: auc === null ? null : 2 * auc - 1 };
  };
  const grid = heatGrid({
    caption: "AUC of each network on each item",
    corner: "Network",
    columns: level.items.map(({ item }) => item),
    rows: [
      ...level.configurations.map((configuration, index) => ({
        label: configurationName(configuration),
        cells: level.items.map(({ configurations }) => cell(configurations[index].figures)),
      })),
      { label: "Linear baseline", cells: level.items.map(({ linear }) => cell(linear)) },
    ],
  });
  return {
    id: "items",
    heading: "Each item's score from its log",
    lead: `Each network is trained on each item alone. Figures are means over ${counted(level.items.length, "item")}.`,
    body: html`${levelBody(level, lossesOf, lossCurves(typical.configurations, "Log loss"))}
      <h3>AUC by item</h3>${grid}${footnote("Orange is chance (0.5), and blue is perfect.")}
      ${shapTables(typical, `What the networks lean on${lossesOf}`, "log-odds of the highest score against the lowest")}
      ${shapByItem(level.items)}`,
  };
}

function variabilitySection({ items, variability }: ItemLevel, leftOut: readonly string[]): Section {
  const number = (heading: string, cell: (item: ItemResult) => string): Column<ItemResult> => ({
    heading,
    cell,
    numeric: true,
  });
  const columns: Column<ItemResult>[] = [
    { heading: "Item", cell: ({ item }) => item },
    number("Students", ({ students }) => formatNumber(students)),
    ...MEASURES.map(({ measure, label, format }) => number(label, (item) => format(item[measure]))),
    number("Mean AUC", (item) => decimal(meanAucOf(item))),
    number("Mean kappa", ({ configurations }) => decimal(meanFigure(configurations, "kappa"))),
    number("Baseline AUC", ({ linear }) => decimal(foldMean(linear, "auc"))),
  ];
  const charts = MEASURES.map(({ measure, label }) => variabilityChart(items, measure, label, variability[measure]));
  return {
    id: "variability",
    heading: "Which items can be predicted",
    lead: "An item says little where everyone does the same few things. An AUC near 1 may mean that its log holds the answer: workings inspect names such actions.",
    body: html`${items.length > 1 && sideBySide(...charts)}${table("Each item's variability and accuracy", columns, items)}
      ${leftOut.length > 0 && footnote(`Left out, for too few scores or nearly all the same one: ${formatList(leftOut)}.`)}`,
  };
}

function methodSection({ optimiser, seed, test, item }: Study): Section {
  const settings =
    optimiser === "published"
      ? "the studies' own: Adam at 0.0001, or Adadelta for pacing, with a patience of 5"
      : "Workings' own";
  return {
    id: "method",
    heading: "Method",
    body: html`<ul>
      ${
        (test || item) &&
        html`<li>A network reads the sequence of actions. Expert features, which are times, counts and any covariates, join it at the output.</li>
      <li>The linear baseline reads actions, pairs of actions and the expert features.</li>
      <li>For partial credit, AUC is the mean of each score against the rest, and kappa is on the likeliest score. RMSE is in standard deviations of ability.</li>`
      }
      <li>The vocabulary, the scales, the percentiles of time and the epoch to stop at come from each fold's training students alone.</li>
      <li>The optimiser's settings are ${settings}. The seed is ${seed}.</li>
    </ul>`,
  };
}
