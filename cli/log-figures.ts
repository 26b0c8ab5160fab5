/** Prints held-out figures for logs, each beside its baselines. */

import {
  type AbilityFigures,
  abilityVariants,
  type Breakdown,
  besideBaselines,
  type ClassFigures,
  type ComparedAbility,
  type CriterionFigures,
  type HeldOutFigures,
  isJudgedByHalves,
  type LogFigures,
  type NamedFigures,
} from "../core/figures.ts";
import { counted, decimal } from "../core/text.ts";
import type { LogEvaluation } from "../training/evaluation/evaluate-logs.ts";
import { derivedPacingNote } from "./pacing-card.ts";
import { formatTable } from "./printing.ts";

export const fixed = (value: number | null | undefined, places = 3): string =>
  decimal(Number.isFinite(value) ? (value as number) : null, places);

const CLASS_HEADERS = ["AUC", "kappa", "log loss", "calibration error"];
const classCells = (own: ClassFigures): string[] => [
  fixed(own.auc, 4),
  fixed(own.kappa),
  fixed(own.logLoss, 4),
  fixed(own.calibrationError),
];
const abilityCells = (own: AbilityFigures): string[] => [
  fixed(own.r),
  fixed(own.rmse),
  fixed(own.rmseSe),
  fixed(own.rmseInSds),
  fixed(own.bias),
  fixed(own.coverage),
];

function indented<Figures>(variants: NamedFigures<Figures>[], cells: (own: Figures) => string[]): string[][] {
  return variants.map(({ name, figures }) => [`  ${name}`, ...cells(figures)]);
}

export function formatLogEvaluation(result: LogEvaluation): string {
  const earlier = result.afterMinutes.flatMap((figures) => [
    `After ${figures.minutes} minutes`,
    ...mainTables(figures),
  ]);
  const judged = result.folds > 0 ? ` in ${result.folds} folds, pooled` : ", with one trained model";
  const heading = counted(result.students, "student") + judged;
  const derived = result.pacingDerivedFrom ? [derivedPacingNote(result.pacingDerivedFrom)] : [];
  return [heading, ...mainTables(result), ...derived, ...detailTables(result), ...earlier].join("\n\n");
}

export function mainTables({ allItems, items = {}, ability, criterion, pacing }: LogFigures): string[] {
  const tables: string[][][] = [];
  const ids = Object.keys(items);
  if (allItems) {
    const title = ids.length === 1 ? `Item ${ids[0]}` : `Mean of ${ids.length} items`;
    tables.push([
      [`${title} (${counted(allItems.count, "log")})`, ...CLASS_HEADERS],
      ...indented(besideBaselines(allItems), classCells),
    ]);
  }
  if (ability) tables.push(abilityTable(ability));
  if (criterion) {
    const cells = ({ r, rmseInSds }: CriterionFigures): string[] => [fixed(r), fixed(rmseInSds)];
    tables.push([
      [`Ability against the criterion (${counted(criterion.count, "attempt")})`, "r", "RMSE in SDs"],
      ["  Workings", ...cells(criterion.logsAndMarks)],
      ["  marks alone", ...cells(criterion.marksAlone)],
    ]);
  }
  if (pacing) {
    const rows = indented(besideBaselines(pacing), (own) => [...classCells(own), fixed(own.competitionScore)]);
    tables.push([[`Pacing (${counted(pacing.count, "attempt")})`, ...CLASS_HEADERS, "competition score"], ...rows]);
  }
  return tables.map(formatTable);
}

function abilityTable(ability: ComparedAbility): string[][] {
  const title = isJudgedByHalves(ability) ? "Ability from half the items, against the other half" : "Ability";
  return [
    [`${title} (${counted(ability.count, "attempt")})`, "r", "RMSE", "±", "RMSE in SDs", "bias", "90% coverage"],
    ...indented(abilityVariants(ability), abilityCells),
  ];
}

export function detailTables({ items = {}, byAbilityBand, byGroup }: HeldOutFigures): string[] {
  const itemRows = Object.entries(items).map(([id, { count, model, linear, flat }]) => [
    id,
    `${count}`,
    ...classCells(model),
    fixed(linear.auc, 4),
    fixed(linear.logLoss, 4),
    fixed(flat.logLoss, 4),
  ]);
  const header = ["By item", "logs", ...CLASS_HEADERS, "linear AUC", "linear log loss", "flat log loss"];
  return [
    ...(itemRows.length > 1 ? [formatTable([header, ...itemRows])] : []),
    ...breakdownTable("By ability", byAbilityBand, CLASS_COLUMNS),
    ...breakdownTable("Ability, by ability", byAbilityBand, ABILITY_COLUMNS),
    ...breakdownTable("By group", byGroup, CLASS_COLUMNS),
    ...abilityByGroupTable(byGroup),
  ];
}

export const abilityByGroupTable = (byGroup: Breakdown[]): string[] =>
  breakdownTable("Ability, by group", byGroup, ABILITY_COLUMNS);

type BreakdownColumn = [heading: string, figure: (figures: LogFigures) => number | undefined];

const CLASS_COLUMNS: BreakdownColumn[] = [
  ["item AUC", ({ allItems }) => allItems?.model.auc],
  ["item log loss", ({ allItems }) => allItems?.model.logLoss],
  ["item calibration error", ({ allItems }) => allItems?.model.calibrationError],
  ["pacing AUC", ({ pacing }) => pacing?.model.auc],
  ["pacing calibration error", ({ pacing }) => pacing?.model.calibrationError],
];

const ABILITY_COLUMNS: BreakdownColumn[] = [
  ["students", ({ ability, criterion }) => (ability ?? criterion)?.count],
  ["RMSE", ({ ability }) => (ability?.logsAndMarks ?? ability?.model)?.rmse],
  ["90% coverage", ({ ability }) => (ability?.logsAndMarks ?? ability?.model)?.coverage],
  ["bias", ({ ability }) => (ability?.logsAndMarks ?? ability?.model)?.bias],
  ["bias of marks alone", ({ ability }) => ability?.marksAlone?.bias],
  ["criterion bias", ({ criterion }) => criterion?.logsAndMarks.biasInSds],
  ["criterion bias of marks alone", ({ criterion }) => criterion?.marksAlone.biasInSds],
];

function breakdownTable(title: string, breakdowns: Breakdown[], columns: BreakdownColumn[]): string[] {
  const shown = columns.filter(([, figure]) => breakdowns.some(({ figures }) => figure(figures) !== undefined));
  const rows = breakdowns.map(({ name, figures }) => [
    `  ${name}`,
    ...shown.map(([heading, figure]) => fixed(figure(figures), heading === "students" ? 0 : 3)),
  ]);
  return shown.length > 0 ? [formatTable([[title, ...shown.map(([name]) => name)], ...rows])] : [];
}
