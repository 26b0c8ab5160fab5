/**
 * Weighs each row under the header as a student's, and as the maxima, a key or a summary. The evidence against its being
 * a student's is that of its form (row-forms.ts) and of its numbers (row-figures.ts), less the rarity of its place.
 */
import { greatest, pairs, sum } from "d3-array";
import type { RowRole } from "../../../core/cohort/layout.ts";
import { parseCell } from "../cell-values.ts";
import { filled, type Grid, type GridRow } from "../grid.ts";
import { type Header, sampleOf } from "../header.ts";
import { looksLikeQuestion, questionRun } from "../headings.ts";
import { isAlsoAName, isSummaryLabel, namesStudents, rowHint, suggestsMaximum } from "../hints.ts";
import { MARGIN } from "./evidence.ts";
import { identityRoles } from "./identity.ts";
import { type ColumnProfile, commonest } from "./profile.ts";
import { asFigures, asMaxima, asStatistic, type Marks, marksReader, numberIn } from "./row-figures.ts";
import { formEvidence } from "./row-forms.ts";
import { labelIn, labelledRows, MOST_FOOT_ROWS, namesIn } from "./row-labels.ts";

type Questions = readonly ColumnProfile[];
/** Above the first student, after another row that is no student's, the last of a list, or among students. */
type Place = "head" | "follows" | "last" | "among";

/** How rare it is, in bits, to find each kind of row in each place. */
const RARITY: Record<"maxima" | "key" | "weights" | "figures" | "statistic", Record<Place, number>> = {
  maxima: { head: 2.5, follows: 2.5, last: 17, among: Infinity },
  key: { head: 1, follows: 1, last: 1, among: Infinity },
  weights: { head: 8, follows: Infinity, last: Infinity, among: Infinity },
  figures: { head: 4, follows: 0, last: 2, among: 7 },
  statistic: { head: 20, follows: 0, last: 20, among: 24 },
};
/** What a label adds that may be a name: `Máx` or `Min`. */
const SUGGESTIVE_LABEL = 11;
/** And what it takes away where the headings are in English, and the label is no known word for the maxima. */
const UNKNOWN_LABEL = 5;
/** How many rows among the students are weighed, of those that have anything odd about them. */
const MOST_WEIGHED = 100;
/** Several versions' keys, or several rows of statistics, stand together. */
const MOST_TOGETHER = 5;

export interface ProposedRows {
  roles: Map<GridRow, RowRole>;
  /** Rows that are about as likely to be students' as not. They have no role. */
  doubtful: GridRow[];
}

export function proposeRows(grid: Grid, header: Header, questions: Questions, columns: Questions): ProposedRows {
  const others = columns.filter((column) => !questions.includes(column));
  const identities = identityRoles(others);
  const naming = others.filter(({ column }) => namesStudents(identities.get(column)));
  const roles = labelledRows(header, questions, naming);
  const numeric = questions.filter(({ kind }) => kind !== "letters" && kind !== "text");
  const hasNumbers = (row: GridRow): boolean => numeric.some((question) => !Number.isNaN(numberIn(row, question)));
  const marked = sampleOf(header.body).filter(
    (row) => !roles.has(row) && (numeric.length < questions.length || hasNumbers(row)),
  );
  // Where nothing is known by its heading, a grade may be among the questions, and a row of maxima leave it empty.
  const areUnknown = !columns.some(({ hint }) => hint) && !questions.every(({ heading }) => looksLikeQuestion(heading));
  const formBits = formEvidence(
    marked,
    naming,
    (areUnknown ? columns : others).filter((column) => !naming.includes(column)),
  );
  const ordinary = marked.filter((row) => formBits(row) < MARGIN);
  const students = ordinary.length > 0 ? ordinary : marked;
  const marksOf = marksReader(students, numeric);
  const marksBeside = (row: GridRow): Marks => marksOf(students.filter((other) => other !== row && !roles.has(other)));
  const has = (role: RowRole): boolean => header.described[role] !== undefined || [...roles.values()].includes(role);
  const lacksMaxima = (): boolean =>
    !has("max") && questions.filter(({ max }) => max === undefined).length > questions.length / 2;
  for (const [row, role] of headRoles(grid, header, questions, marksBeside)) roles.set(row, role);

  const totals = ordinary.slice(1).map((row) => sum(numeric, (question) => numberIn(row, question)));
  const isRanked = totals.length > 3 && pairs(totals).every(([a, b]) => b <= a);
  const { body } = header;
  const isOneOfKeys = (row: GridRow): boolean =>
    [...body.slice(0, MOST_TOGETHER), ...header.roles.keys()].some(
      (other) => other !== row && filled(other)[0] === filled(row)[0],
    );
  const weigh = (row: GridRow, place: Place, block: GridRow[]): { role: RowRole; bits: number }[] => {
    const names = namesIn(row, naming);
    const label = labelIn(row, naming, questions);
    const isSuggestive = (names.length < 2 && isAlsoAName(label)) || names.some(isSummaryLabel);
    const form = formBits(row);
    const marks = marksBeside(row);
    const saysMaxima = suggestsMaximum(label) && names.length < 2;
    const wording = saysMaxima ? SUGGESTIVE_LABEL : form < 0 && columns.some(({ hint }) => hint) ? -UNKNOWN_LABEL : 0;
    const maxima = asMaxima(row, marks, saysMaxima || form > MARGIN ? 0.2 : 0);
    const statistic = Math.max(asStatistic(row, marks), asStatistic(row, marksOf(block)));
    const isMaximaRole = lacksMaxima() && (place === "head" || !maxima?.isReached);
    const hypotheses: [RowRole, keyof typeof RARITY, number][] = [
      [
        isMaximaRole ? "max" : "summary",
        "maxima",
        // The first of a ranked list is the best by design.
        maxima && (isMaximaRole || place !== "head") ? (isRanked ? 0 : maxima.bits) + wording : -Infinity,
      ],
      [
        "key",
        "key",
        !maxima && (!has("key") || isOneOfKeys(row)) && couldBeKey(row, questions, isOneOfKeys(row)) ? 0 : -Infinity,
      ],
      ["ignore", "weights", has("max") && couldBeWeights(row, numeric) ? 0 : -Infinity],
      ["summary", "figures", asFigures(row, marks) + SUGGESTIVE_LABEL * Number(names.some(isSummaryLabel))],
      ["summary", "statistic", statistic + SUGGESTIVE_LABEL * Number(isSuggestive)],
    ];
    return hypotheses.map(([role, kind, bits]) => ({ role, bits: form + bits - RARITY[kind][place] }));
  };

  const earlierSummaries = new Set(
    [...header.roles].flatMap(([{ number }, role]) => (role === "summary" ? number : [])),
  );
  const doubtful: GridRow[] = [];
  let block: GridRow[] = [];
  let isHead = true;
  let weighed = 0;
  for (const [index, row] of body.entries()) {
    const isAtFoot = index >= body.length - MOST_FOOT_ROWS;
    const worded = isHead || isAtFoot ? describedInWords(row, labelIn(row, naming, questions), isHead) : undefined;
    if (worded) roles.set(row, worded);
    if (roles.has(row)) continue;
    const follows = roles.get(body[index - 1]) === "summary" || earlierSummaries.has(row.number - 1);
    const next = body.at(index + 1);
    const isLast = !next || roles.has(next) || next.number > row.number + 1;
    // After a class's average comes the next class's first student.
    const closes = formBits(row) > 0 || body.length - index < MOST_TOGETHER;
    const place = isHead ? "head" : follows && closes ? "follows" : isLast ? "last" : "among";
    const isWeighed =
      (place !== "among" && (isAtFoot || weighed++ < MOST_WEIGHED)) ||
      ((formBits(row) > 0 || hasFractions(row, numeric)) && (isAtFoot || weighed++ < MOST_WEIGHED));
    const best = isWeighed ? greatest(weigh(row, place, sampleOf(block)), ({ bits }) => bits) : undefined;
    if (best && best.bits >= MARGIN) {
      roles.set(row, best.role);
      continue;
    }
    if (best && best.bits > -MARGIN) doubtful.push(row);
    if (roles.has(body[index - 1])) block = [];
    block.push(row);
    isHead = false;
  }
  return { roles, doubtful };

  /** Rows that a known label, or words where marks should be, show to describe the questions. */
  function describedInWords(row: GridRow, label: string, isAboveStudents: boolean): RowRole | undefined {
    const hint = rowHint(label);
    if (hint === "topic" && !has("topic")) return "topic";
    if (hint === "key" && !has("key") && questions.every(({ column }) => row.cells[column])) return "key";
    if (hint === "max" && !isAlsoAName(label) && lacksMaxima()) {
      // "Maximum" may be only the highest marks, unless it is above them somewhere.
      const maxima = asMaxima(row, marksBeside(row), 0.2);
      if (maxima && !(maxima.isReached && /^(maximum|marks|total.*)$/i.test(label))) return "max";
    }
    const given = numeric.map(({ column }) => row.cells[column]).filter(Boolean);
    const areWords =
      new Set(given).size > 1 && !hasNumbers(row) && given.every((text) => parseCell(text) === "unreadable");
    if (!isAboveStudents || !areWords || numeric.length < questions.length || roles.has(row)) return undefined;
    if (!has("topic") && given.every((text) => /^\p{L}{3}|^\p{Lo}/u.test(text))) return "topic";
    return new Set(given).size > 2 ? "ignore" : undefined;
  }
}

const hasFractions = ({ cells }: GridRow, questions: Questions): boolean =>
  questions.filter(({ column }) => /[.,%]/.test(cells[column] ?? "")).length >= questions.length / 3;

/** Weights stand under the maxima: two or three different numbers, none of them 0. */
function couldBeWeights(row: GridRow, questions: Questions): boolean {
  const weights = questions.map((question) => numberIn(row, question));
  return weights.length > 4 && new Set(weights).size <= 3 && weights.every((weight) => weight > 0);
}

/** Most students get most questions right, so a key agrees with the commonest options, unless each version has its own. */
function couldBeKey(row: GridRow, questions: Questions, isVouchedFor: boolean): boolean {
  const letters = questions.filter(({ kind }) => kind === "letters");
  const areNumbered = questions.length > 3 && questions.every(({ low, high }) => low > 0 && high < 10);
  const options = letters.length > 0 ? letters : areNumbered ? questions : [];
  const isOption = ({ column }: ColumnProfile): boolean => /^(?!(abs|-)$)\S{1,7}$/i.test(row.cells[column] ?? "");
  if (options.length === 0 || !options.every(isOption)) return false;
  const agreeing = options.filter(
    ({ column, texts }) => row.cells[column].toLowerCase() === commonest(texts)?.toLowerCase(),
  );
  return isVouchedFor || agreeing.length > options.length / 2;
}

/** Rows of the head that no label explained. None is a student's, so each only has to fit its role. */
function headRoles(
  grid: Grid,
  { roles, main, described }: Header,
  questions: Questions,
  marksBeside: (row: GridRow) => Marks,
): [GridRow, RowRole][] {
  const rows = grid.rows
    .slice(0, MOST_FOOT_ROWS)
    .filter((row) => roles.get(row) === "ignore" && !rowHint(filled(row)[0]));
  const countsUp = (row: GridRow): boolean => {
    const cells = questions.map(({ column }) => row.cells[column] ?? "");
    return new Set(cells).size === cells.length && questionRun(cells).length === cells.length && cells.length > 2;
  };
  const headings = questions.map(({ heading }) => heading);
  const needNumbers = new Set(headings).size < headings.length && !headings.every(looksLikeQuestion);
  const fits: [RowRole, (row: GridRow) => boolean][] = [
    ["question", (row) => needNumbers && row.number < main.number && countsUp(row)],
    ["key", (row) => questions.some(({ kind }) => kind === "letters") && couldBeKey(row, questions, true)],
    [
      "max",
      (row) =>
        questions.every(({ max }) => max === undefined) && !countsUp(row) && !!asMaxima(row, marksBeside(row), 0),
    ],
  ];
  return fits.flatMap(([role, test]): [GridRow, RowRole][] => {
    const row = described[role] ? undefined : rows.findLast(test);
    return row ? [[row, role]] : [];
  });
}
