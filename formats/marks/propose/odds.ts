/** The odds, in bits, that a column is a question, before any arithmetic: from its heading, or else from its cells. */
import { deviation, mean, median, sum } from "d3-array";
import { looksLikeQuestion, parseQuestionHeading } from "../headings.ts";
import { isUnnumberedQuestion } from "../hints.ts";
import type { Candidates } from "./candidates.ts";
import { MARGIN, normalDensity } from "./evidence.ts";
import { templateOf } from "./patterns.ts";
import { type ColumnProfile, correlation } from "./profile.ts";

export const ODDS = {
  numbered: 20,
  /** It has a maximum, as most do. */
  stated: 15,
  /** Nothing vouches for it, but the headings say something, and its own is not that of a total, a grade or a target. */
  unrecognised: 7,
  unknown: 1,
  /** Other columns are numbered, or have maxima, and it does not. */
  outsider: -7,
  /** Its heading says that it is something else. */
  recognised: -10,
};

/** Questions stand together, and a target or an age at the edge of them or apart. */
const BY_NEIGHBOURS = [ODDS.unknown, ODDS.unrecognised, ODDS.unrecognised + 2];

/** A column at the edge is asked about once its cells are 8 times as likely from a record of something else. */
const AS_RECORD = 3;

export function questionOdds({ columns, series, pattern, open }: Candidates): (column: ColumnProfile) => number {
  const stated = open.filter(({ max }) => max !== undefined);
  const areStated = stated.length > 0 && stated.length >= open.length / 2;
  const compare = likenessAmong(areStated ? stated : open);
  // `P. 1 /10` is likelier to be a question than `Ocena /10`, even where it is the only one.
  const endsInNumber = ({ heading }: ColumnProfile): boolean => /\d$/.test(parseQuestionHeading(heading).id);
  const mostAreNumbered = stated.filter(endsInNumber).length >= stated.length / 2;
  const mostOpenAreNumbered =
    open.filter(endsInNumber).length >= open.length / 2 &&
    !columns.some((column) => !open.includes(column) && !column.hint && endsInNumber(column));
  const areTelling = columns.some(({ hint }) => hint) || (open.every(endsInNumber) && !columns.every(endsInNumber));
  const neighboursOf = ({ column }: ColumnProfile): number =>
    open.length > 1 ? open.filter((other) => Math.abs(other.column - column) === 1).length : 1;
  const standsAmongPattern = ({ column, max }: ColumnProfile): boolean =>
    max !== undefined && column > pattern[0].column && column < pattern[pattern.length - 1].column;
  // Marks for presentation stand just after the questions, with a maximum like theirs. So may marks for homework.
  const mayEndPaper = (column: ColumnProfile): boolean =>
    column.column === pattern[pattern.length - 1].column + 1 &&
    !endsInNumber(column) &&
    !isUnnumberedQuestion(column.heading) &&
    pattern.some(({ max = 0 }) => (column.max ?? Infinity) <= max);
  // `FRQ1, FRQ2` beside `MC1, MC2, MC3` may be another section, or may be homework.
  const outside = open.filter((column) => !series.includes(column) && column.filled > 0 && endsInNumber(column));
  // Beside `Problem Set 1` and `Problem Set 2`, so may one `Quiz 1` that has a maximum.
  const isGradebook = !pattern.some(({ heading }) => looksLikeQuestion(heading));
  const otherSeries = [...Map.groupBy(outside, ({ heading }) => templateOf(heading)).values()]
    .filter(
      (members) =>
        (members.length > 1 && members.some(({ low }) => low <= 0)) || (isGradebook && members[0].max !== undefined),
    )
    .flat();
  return (column) => {
    if (pattern.includes(column)) return ODDS.numbered;
    if (!open.includes(column)) return ODDS.recognised;
    // It is numbered, but only as a note on another column.
    if (pattern.length > 0 && series.includes(column)) return column.filled > 0 ? 0 : ODDS.outsider;
    const isAmong = pattern.length > 0 && (standsAmongPattern(column) || isUnnumberedQuestion(column.heading));
    if (isAmong) return ODDS.unrecognised;
    if (pattern.length > 0) return mayEndPaper(column) || otherSeries.includes(column) ? 0 : ODDS.outsider;
    if (areStated && column.max === undefined) return ODDS.outsider;
    // Cells alone cannot show that a column does not count: an essay is unlike the short questions too.
    const { likeness, asRecord } = compare(column);
    const isRecord = !areStated && areTelling && neighboursOf(column) < 2 && asRecord > AS_RECORD;
    const isOutOfPattern = isRecord || column.precedesTopics || (mostOpenAreNumbered && !endsInNumber(column));
    const unvouched = isOutOfPattern ? 1 - MARGIN : areTelling ? BY_NEIGHBOURS[neighboursOf(column)] : ODDS.unknown;
    const ofMaximum = mostAreNumbered && !endsInNumber(column) ? ODDS.unrecognised : ODDS.stated;
    const odds = (areStated ? ofMaximum : unvouched) + (isRecord ? 0 : likeness);
    return Math.max(1 - MARGIN, Math.min(odds, ODDS.stated));
  };
}

/**
 * How much likelier a column's cells are if it is one more question like its peers, than if it is a target, an age, a
 * typed answer or another test's score. Three things tell: whether it reaches 0, its size, and how it rises with the rest.
 * `asRecord` is the reverse, against only the hardest case: a record, such as of effort, that could have been marks.
 */
function likenessAmong(
  columns: readonly ColumnProfile[],
): (column: ColumnProfile) => { likeness: number; asRecord: number } {
  const standard = columns.map(({ values, mean: centre }) => {
    const spread = deviation(values, (value) => value || 0) || 1;
    return values.map((value) => ((value || 0) - centre) / spread);
  });
  const ability = standard[0]?.map((_, row) => sum(standard, (values) => values[row])) ?? [];
  const traits = columns.map(({ low, high, max, distinct, filled, values }, index) => {
    const rest = ability.map((value, row) => value - standard[index][row]);
    return {
      reachesZero: low <= 0 || filled < values.length,
      size: Math.log2(Math.max(1, max ?? high)),
      // Fisher's z, whose sampling variance is 1 / (n − 3).
      rise: distinct > 1 && filled > 3 ? Math.atanh(0.99 * correlation(standard[index], rest)) : undefined,
      noise: 1 / (filled - 3),
    };
  });
  return (column) => {
    const { reachesZero, size, rise, noise } = traits[columns.indexOf(column)];
    const peers = traits.filter((_, index) => columns[index] !== column);
    if (peers.length === 0) return { likeness: 0, asRecord: 0 };
    const alike = peers.filter((peer) => peer.reachesZero === reachesZero).length;
    const byZero = (alike + 0.5) / (peers.length + 1) / (reachesZero ? 0.15 : 0.85);
    // Other columns are of any size from 1 to 256, which is 8 doublings; and so is one question in twenty.
    const bySize = 0.05 + 0.95 * 8 * (mean(peers, (peer) => normalDensity(size, peer.size, 0.4)) ?? 0);
    const usualRise = Math.max(0.2, median(peers, (peer) => peer.rise) ?? 0);
    // A question on which everyone has the same mark is rarer than a column that states something of the test.
    const byNoSpread = column.distinct === 1 && column.low > 0 ? 2 ** -Math.min(6, column.filled / 3) : 1;
    const byRise =
      rise === undefined
        ? byNoSpread
        : 0.03 + (0.97 * normalDensity(rise, usualRise, noise + 0.06)) / normalDensity(rise, 0, noise + 0.5);
    // A total that is out of date is still far larger than any question, and in step with the rest as none is.
    const towers =
      peers.length > 3 &&
      columns.every((other) => other === column || column.high > 2 * other.high) &&
      column.distinct > 4;
    // Effort or days absent hardly rise with the rest, and being of their size or reaching 0 shows nothing.
    const peersRise = median(peers, (peer) => peer.rise) ?? 0;
    const byFlatness =
      rise === undefined ? 1 : normalDensity(rise, 0, noise + 0.03) / normalDensity(rise, peersRise, noise + 0.03);
    return {
      likeness: towers && correlation(column.values, ability) > 0.95 ? -Infinity : Math.log2(byZero * bySize * byRise),
      asRecord:
        peersRise > 0 && peers.length > 2 ? Math.log2(byFlatness / Math.min(1, byZero) / Math.min(1, bySize)) : 0,
    };
  };
}
