/** Prints a bundle's model card: its headline after training, and the whole of it for `inspect`. */

import type { ProcessModel } from "../core/ability/model.ts";
import type { Bundle } from "../core/bundle.ts";
import type { CalibrationBin } from "../core/figures.ts";
import type { Ignored } from "../core/logs/ignored.ts";
import { TARGETS } from "../core/logs/member-runner.ts";
import {
  type AnswerLeak,
  type CovariateUse,
  type ItemVariability,
  type ModelCard,
  type ScriptedBehaviour,
  version1Caution,
} from "../core/model-card.ts";
import type { ItemStrategies } from "../core/strategies/model.ts";
import { counted, percent } from "../core/text.ts";
import { csvText } from "../formats/table/write.ts";
import { detailTables, fixed, mainTables } from "./log-figures.ts";
import { formatMarksCard } from "./marks-figures.ts";
import { formatPacingCard } from "./pacing-card.ts";
import { formatTable, printable } from "./printing.ts";

/** A bank's lists run to thousands of lines, which would bury the figures. */
const ITEMS_IN_SUMMARY = 20;

/** @param most How many items each list may name. */
export function cardSummary({ manifest }: Bundle, most: number = ITEMS_IN_SUMMARY): string {
  const { card, marks, strategies } = manifest;
  const { logs } = card;
  const events = logs?.events ? ` with ${counted(logs.events, "event")}` : "";
  const thin = logs?.thinItems.map(({ item, reason }) => `  ${item}: ${reason}`) ?? [];
  const rest = (count: number): string => (count > most ? `\n  and ${counted(count - most, "more item")}` : "");
  const withStrategies = strategies?.items.filter((own) => own.strategies.length > 0).length;
  return paragraphs([
    card.students > 0
      ? `Trained on ${counted(card.students, "student")}${events}. The figures are from students held out of fitting; "workings evaluate" is the stricter test.`
      : "Trained on no student's work, so its accuracy is not known.",
    card.unused?.join("\n"),
    version1Caution(manifest),
    ...(logs ? mainTables(logs.heldOut) : []),
    card.pacing && formatPacingCard(card.pacing),
    logs?.scripted && logs.scripted.length > 0 && scriptedTable(logs.scripted),
    logs?.covariates && logs.covariates.length > 0 && covariateTable(logs.covariates),
    card.marks && formatMarksCard(card.marks),
    marks?.archetypes && `${marks.archetypes.list.length} archetypes. ${marks.archetypes.verdict}`,
    thin.length > 0 &&
      ["Items too thin to predict from their logs", ...thin.slice(0, most)].join("\n") + rest(thin.length),
    logs &&
      logs.giveaways.length > 0 &&
      `${answerLeakTable(logs.giveaways.slice(0, most))}${rest(logs.giveaways.length)}\nOn these items the model has largely learnt the answer key.`,
    strategies && `Strategies were found on ${withStrategies} of ${counted(strategies.items.length, "item")}.`,
  ]);
}

export function wholeCard(bundle: Bundle): string {
  const { card, logs, marks, process, strategies, version } = bundle.manifest;
  const heldOut = card.logs?.heldOut;
  const kilobytes = [...bundle.files.values()].reduce((total, bytes) => total + bytes.length, 0) / 1000;
  const blends = TARGETS.flatMap((target) =>
    logs?.[target] ? `  ${target}: ${logs[target].blend.signals.join(", ")}` : [],
  );
  const archetypes = marks?.archetypes?.list.map(({ label, share }, id) => [`  ${id}  ${label}`, percent(share)]);
  return paragraphs([
    `Model ${bundle.id} (format ${version}, ${Math.ceil(kilobytes)} kB)`,
    cardSummary(bundle, Number.POSITIVE_INFINITY),
    ...(strategies?.items.map(strategyTable) ?? []),
    blends.length > 0 && ["What is blended", ...blends].join("\n"),
    process && evidenceTable(process),
    logs?.layout.ignored && ignoredText(logs.layout.ignored),
    ...(heldOut ? detailTables(heldOut) : []),
    heldOut?.allItems && calibrationTable("Calibration of pCorrect", heldOut.allItems.calibration),
    heldOut?.pacing && calibrationTable("Calibration of pEfficient", heldOut.pacing.calibration),
    card.logs && card.logs.items.length > 0 && variabilityTable(card.logs.items),
    archetypes && formatTable([["Archetypes", "share"], ...archetypes]),
  ]);
}

const paragraphs = (parts: (string | false | undefined)[]): string => printable(parts.filter(Boolean).join("\n\n"));

function answerLeakTable(giveaways: AnswerLeak[]): string {
  const rows = giveaways.map(({ item, actions, precision, recall, aucWith, aucWithout }) => [
    `  ${item}: ${actions.slice(0, 3).join(", ")}${actions.length > 3 ? ", …" : ""}`,
    percent(precision),
    percent(recall),
    fixed(aucWith),
    fixed(aucWithout),
  ]);
  return formatTable([
    ["Actions that give the answer away", "then pass", "of passes", "linear AUC", "without them"],
    ...rows,
  ]);
}

function strategyTable({ item, strategies }: ItemStrategies): string | undefined {
  const rows = strategies.map(({ id, label, share, passRate = null }) => [
    `  ${id}  ${label}`,
    percent(share),
    percent(passRate),
  ]);
  return rows.length > 0 ? formatTable([[`Strategies on ${item}`, "share", "pass rate"], ...rows]) : undefined;
}

function scriptedTable(scripted: ScriptedBehaviour[]): string {
  const rows = scripted.map(({ behaviour, meanShift, largestRise, largestFall, meanShiftBeforeMarks }) => [
    `  ${behaviour}`,
    ...[meanShift, largestRise, largestFall, meanShiftBeforeMarks].map((shift) => fixed(shift, 2)),
  ]);
  return formatTable([
    [
      "How behaviour moves ability, in SDs, with the same marks",
      "mean",
      "largest rise",
      "largest fall",
      "mean before marks",
    ],
    ...rows,
  ]);
}

const covariateTable = (covariates: CovariateUse[]): string =>
  formatTable([
    ["Covariates that the model reads", "share"],
    ...covariates.map(({ name, share }) => [`  ${name}`, percent(share)]),
  ]);

function evidenceTable({ weights }: ProcessModel): string {
  const rows: [string, number][] = [
    ["time", weights.time],
    ["wrong option chosen", weights.distractor],
    ["actions", weights.processScore],
    ["mark of a rapid guess", weights.guessedMark],
  ];
  return formatTable([
    ["What theta reads beside marks", "weight"],
    ...rows.map(([name, weight]) => [`  ${name}`, percent(weight)]),
  ]);
}

const ignoredText = ({ actions = [], times }: Ignored): string =>
  `Left out of every log: ${[...actions, ...(times ? ["all times"] : [])].join(", ")}.`;

function calibrationTable(title: string, bins: CalibrationBin[]): string {
  const rows = bins.map(({ predicted, observed, count }, bin) => [
    `  bin ${bin + 1}`,
    `${count}`,
    fixed(predicted),
    fixed(observed),
  ]);
  return formatTable([[title, "count", "predicted", "observed"], ...rows]);
}

function variabilityTable(items: ItemVariability[]): string {
  const rows = items.map((own) => [
    `  ${own.item}`,
    `${own.students}`,
    fixed(own.meanActions, 1),
    `${own.distinctActions}`,
    fixed(own.commonestActionShare, 2),
    fixed(own.commonestScoreShare, 2),
  ]);
  return formatTable([
    ["Logs by item", "students", "mean actions", "distinct actions", "commonest action", "commonest score"],
    ...rows,
  ]);
}

export function itemsCsv(items: NonNullable<ModelCard["items"]>): string {
  const columns = Object.keys(items[0]);
  return csvText([columns, ...items.map((item) => columns.map((column) => item[column] ?? ""))]);
}
