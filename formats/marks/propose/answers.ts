/** Tells when columns that could pass for marks are answers, which nothing in the file can mark. */
import { maxIndex, range, sum } from "d3-array";
import { alphaOf } from "../../../core/marks/reliability.ts";
import type { Message } from "../../../core/messages/index.ts";
import { commonest } from "../cell-values.ts";
import { type Candidates, namedColumns } from "./candidates.ts";
import { templateOf } from "./patterns.ts";
import { type ColumnProfile, correlation } from "./profile.ts";

export function answersDoubt(candidates: Candidates, questions: ColumnProfile[]): Message | undefined {
  const { grid, columns, pattern, places, series, keyed } = candidates;
  const { place } = grid;
  const areStated = keyed.size > 0 || questions.filter(({ max }) => max).length > 1;
  const score = areStated ? undefined : scoreOfAnswers(columns, pattern, series);
  const afterLoneScore =
    questions.length === 1 ? columns.filter(({ column, hint }) => column > questions[0].column && !hint) : [];
  const areTyped = [places.length > 0 ? [] : series, afterLoneScore.slice(1)].some(
    (some) => some.filter(({ kind }) => kind === "text").length > Math.max(1, questions.length),
  );
  // Where one numbered column holds words, numbers under the same kind of heading are answers too.
  const templates = new Set(questions.map(({ heading }) => templateOf(heading)));
  const areAmongWords =
    !areStated &&
    places.length === 0 &&
    series.filter(({ kind, heading }) => kind === "text" && templates.has(templateOf(heading))).length >
      questions.length / 4;
  const overallMaxima = columns.flatMap((column) => (questions.includes(column) ? [] : (column.max ?? [])));
  if (score || areTyped || areAmongWords || (!areStated && areTypedNumbers(questions, overallMaxima)))
    return { code: "answers-not-marks", values: { place, ...(score && { score: namedColumns(grid, [score])[0] }) } };
  return !areStated && startAtOne(questions) && behaveAsOptions(questions)
    ? { code: "options-or-marks", values: { place, columns: namedColumns(grid, questions) } }
    : undefined;
}

/**
 * Finds a score that counts right answers, where the answers are given and their marks are not. The best student's
 * answers stand for the key: the more of them a student shares, the higher the score.
 */
function scoreOfAnswers(
  columns: readonly ColumnProfile[],
  pattern: readonly ColumnProfile[],
  series: readonly ColumnProfile[],
): ColumnProfile | undefined {
  const repeated = columns.filter(
    ({ kind, distinct, texts }) =>
      ["number", "letters", "text"].includes(kind) && distinct > 1 && shareOfCommonest(texts.filter(Boolean)) >= 0.3,
  );
  // A percentage of the numbers' sum shows them to be marks, even among too few students to prove which they are.
  const sums = range(columns[0]?.values.length ?? 0).map((row) => sum(pattern, ({ values }) => values[row]));
  if (columns.some(({ kind, values }) => kind === "percent" && correlation(values, sums) > 0.999)) return undefined;
  const unhinted = pattern.length > 0 ? pattern : columns.filter(({ kind, hint }) => kind === "number" && !hint);
  return columns.find((score) => {
    const answers = repeated.filter(
      (column) => column !== score && !column.hint && (pattern.length === 0 || pattern.includes(column)),
    );
    const likeMarks = answers.filter(({ kind, low, high }) => kind === "number" && (low <= 0 || high <= 1));
    if (
      score.kind !== "number" ||
      score.distinct < 3 ||
      (score.hint && score.hint !== "total" && score.hint !== "mark") ||
      answers.length < 0.6 * unhinted.length ||
      series.includes(score) ||
      score.filled < Math.max(5, 0.7 * score.texts.length) ||
      answers.length < 3 ||
      likeMarks.length >= answers.length / 2
    )
      return false;
    const rows = range(score.values.length).filter((row) => !Number.isNaN(score.values[row]));
    const best = rows.filter((row) => score.values[row] === score.values[maxIndex(score.values)]);
    const keys = answers.map(({ texts }) => commonest(best.map((row) => texts[row])));
    // A lone best student shares all of their own answers, which shows nothing.
    if (best.length === 1 && rows.length > 10) rows.splice(rows.indexOf(best[0]), 1);
    const scores = rows.map((row) => score.values[row]);
    const shared = correlation(
      scores,
      rows.map((row) => sum(answers, ({ texts }, index) => Number(texts[row] === keys[index]))),
    );
    return (
      shared > (rows.length < 8 && !score.hint ? 0.95 : 0.8) &&
      shared >
        correlation(
          scores,
          rows.map((row) => sum(answers, ({ values }) => values[row])),
        )
    );
  });
}

/** Typed numbers are seldom 0, gather on the right answer, and are of any size; or they far outrun the overall grade. */
function areTypedNumbers(questions: readonly ColumnProfile[], overallMaxima: number[]): boolean {
  const typed = questions.filter(
    ({ kind, low, filled, texts }) =>
      kind === "number" && low > 0 && filled >= 5 && shareOfCommonest(texts.filter(Boolean)) >= 0.3,
  );
  if (typed.length < Math.max(3, 0.7 * questions.length)) return false;
  const sizes = typed.map(({ high }) => high);
  const least = sum(typed, ({ low }) => low);
  return (
    (Math.max(...sizes) > 8 * Math.min(...sizes) && Math.min(...sizes) > 1) ||
    overallMaxima.some((most) => most < least)
  );
}

function shareOfCommonest(texts: string[]): number {
  const usual = commonest(texts);
  return texts.filter((text) => text === usual).length / texts.length;
}

/** Whether the columns hold only 1, 2, 3 and so on, as numbered options do, and as a rubric's levels do too. */
export function startAtOne(columns: readonly ColumnProfile[]): boolean {
  const isNumbered = ({ kind, low, high, filled, values, max }: ColumnProfile): boolean =>
    kind === "number" &&
    max === undefined &&
    low >= 1 &&
    high <= 9 &&
    (filled >= 8 || (high <= 5 && filled * columns.length >= 24)) &&
    !values.some((value) => value % 1 > 0);
  return columns.length > 3 && columns.every(isNumbered) && columns.some(({ high }) => high > 2);
}

/** On a rubric, a student who is high in one column is high in the others. With options, one who agrees with most is. */
function behaveAsOptions(columns: readonly ColumnProfile[]): boolean {
  const asLevels = cronbachAlpha(columns.map(({ values, mean }) => values.map((value) => value || mean)));
  const asOptions = columns.map(({ texts }) => {
    const usual = commonest(texts);
    return texts.map((text) => Number(text === usual));
  });
  // The fewer the students, the higher alpha can be by chance.
  return asLevels < Math.max(0.4 + 3 / columns[0].filled, cronbachAlpha(asOptions));
}

const cronbachAlpha = (columns: number[][]): number =>
  alphaOf([...columns[0].keys()], columns.length, (row, column) => columns[column][row]);
