/** Tells apart the columns of a group that repeats for each question: the mark, the answer, the key and the maximum. */
import { max, range } from "d3-array";
import type { ColumnLayout } from "../../../core/cohort/layout.ts";
import { normaliseOption } from "../../../core/cohort/options.ts";
import { parseMark } from "../cell-values.ts";
import { looksLikeQuestion, parseQuestionHeading } from "../headings.ts";
import { type ColumnGroups, templateOf } from "./patterns.ts";
import { type ColumnProfile, couldBeMarks, determines, isConstant } from "./profile.ts";

export type ColumnReading = Omit<ColumnLayout, "at" | "heading">;

/** More different answers than this were typed, not chosen. */
const MOST_OPTIONS = 10;

export const SAYS_MARK = /mark|score|point/i;

/** For each place in the group, that column of every question. */
export const placesOf = (groups: ColumnGroups): ColumnProfile[][] =>
  range(groups[0]?.length ?? 0).map((place) => groups.flatMap((group) => group[place] ?? []));

const most = <T>(things: readonly T[], test: (thing: T) => boolean, share = 0.7): boolean =>
  things.length > 0 && things.filter(test).length >= share * things.length;

/** A maximum or a key is the same for every student. */
export const describesQuestions = (place: readonly ColumnProfile[]): boolean =>
  place.every((column) => isConstant(column) && column.filled > 2 && column.max === undefined);

/** The places that could hold the marks, where no total says which does. One is an answer, and two are a doubt. */
export function markPlaces(groups: ColumnGroups): ColumnProfile[][] {
  const numeric = placesOf(groups).filter((place) => most(place, couldBeMarks) && !describesQuestions(place));
  const tests: ((place: ColumnProfile[]) => boolean)[] = [
    (place) => place.some(({ kind }) => kind !== "empty"),
    (place) => most(place, (column) => column.max !== undefined),
    (place) => most(place, ({ heading }) => SAYS_MARK.test(heading)),
    (place) => most(place, ({ low, kind }) => low <= 0 || kind === "empty", 0.5),
  ];
  return tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), numeric);
}

const highestIn = (columns: readonly ColumnProfile[]): number => max(columns, ({ high }) => high) ?? 0;

/** As seconds do marks. */
export const dwarfs = (large: readonly ColumnProfile[], small: readonly ColumnProfile[]): boolean =>
  highestIn(large) > 3 * highestIn(small) + 3;

/** `A1, A2, B1, B2` may be two sections of marks. `Q1, Q2, T1, T2` are not, if one holds times. */
export function couldBeSections(groups: ColumnGroups): boolean {
  const places = placesOf(groups).map((place) =>
    place.filter((column) => column.max !== undefined || templateOf(column.heading).endsWith("#")),
  );
  const holdsMarks = (place: ColumnProfile[]): boolean =>
    place.length >= groups.length / 2 &&
    place.every((column) => couldBeMarks(column) && !SAYS_MARK.test(parseQuestionHeading(column.heading).id)) &&
    !place.every(({ distinct, filled }) => distinct === 1 && filled > 4);
  const areStated = places.flat().every((column) => column.max !== undefined);
  return (
    places.length > 1 &&
    places.every(holdsMarks) &&
    (areStated || places.every((a) => places.every((b) => !dwarfs(a, b))))
  );
}

/** Whether the same wordings come under other numbers for other students, so that no column is one question's. */
export const areShuffled = (groups: ColumnGroups): boolean =>
  placesOf(groups).some((place) => {
    const rows = range(place[0]?.texts.length ?? 0).map((row) => place.flatMap(({ texts }) => texts[row] || []));
    const isWording = (text: string): boolean =>
      text.length > 10 && place.filter(({ texts }) => texts.includes(text)).length > 1;
    return (
      place.length > 2 &&
      rows.every((texts) => new Set(texts).size === texts.length) &&
      most([...new Set(rows.slice(0, 3).flat())], isWording)
    );
  });

/** A form gives "Your class" a column for points too. Students answered it, but nothing gives it a mark or a maximum. */
export function isUnscored(mark: ColumnProfile, groups: ColumnGroups): boolean {
  if (mark.filled > 0 || mark.max !== undefined || parseMark(mark.heading) !== undefined) return false;
  const beside = groups.find((group) => group.includes(mark))?.flatMap((other) => (other?.filled ? other : [])) ?? [];
  return beside.length === 1 && mark.heading.includes(beside[0].heading);
}

/** Pairs each answer with its key, where a group has both. A key is the same for all who sat one version. */
export function keyColumns(groups: ColumnGroups): Map<ColumnProfile, ColumnProfile> {
  const places = range(groups[0]?.length ?? 0);
  const matchesOf = (answer: ColumnProfile, key: ColumnProfile): number =>
    answer.texts.filter((text, row) => text && normaliseOption(text) === normaliseOption(key.texts[row])).length;
  const variety = ({ texts }: ColumnProfile): number => new Set(texts.filter(Boolean)).size;
  for (const [answerAt, keyAt] of places.flatMap((a) => places.filter((b) => b !== a).map((b) => [a, b]))) {
    const pairs = groups.flatMap((group): [ColumnProfile, ColumnProfile][] =>
      group[answerAt] && group[keyAt] ? [[group[answerAt], group[keyAt]]] : [],
    );
    // Marks equal their maximum as often as answers equal their key, but never pass it, and are often 0.
    const areMarks =
      pairs.every(([answer, key]) => answer.kind === "number" && answer.high <= key.high) &&
      pairs.some(([{ low }]) => low <= 0);
    const fits = ([answer, key]: ColumnProfile[]): boolean =>
      variety(key) < variety(answer) && matchesOf(answer, key) > 0;
    if (!areMarks && most(pairs, fits, 0.6) && most(pairs, ([, key]) => key.filled > 0 || variety(key) > 0))
      return new Map(pairs);
  }
  return new Map();
}

/** Names each group's question, and gives the columns beside its mark their roles. */
export function readGroups(
  groups: ColumnGroups,
  questions: ReadonlyMap<ColumnProfile, ColumnReading>,
): Map<ColumnProfile, ColumnReading> {
  const isQuestion = (column?: ColumnProfile): column is ColumnProfile => column !== undefined && questions.has(column);
  const marked = groups.filter((group) => group.filter(isQuestion).length === 1);
  const marks = marked.map((group) => group.find(isQuestion) as ColumnProfile);
  const headed = marks.map(({ heading }) => parseQuestionHeading(heading).id);
  const areNumbers = marks.every(({ heading }) => parseMark(heading) !== undefined);
  // Canvas heads each mark with its maximum.
  const areMaxima =
    areNumbers &&
    marks.every(({ heading, high }) => (parseMark(heading) ?? 0) >= high) &&
    (new Set(headed).size < headed.length ||
      headed.every((id) => /[.,]/.test(id)) ||
      groups[0].some((column) => /^\d+: /.test(column?.heading ?? "")));
  const keepsIds = !areMaxima && headed.every(looksLikeQuestion) && new Set(headed).size === headed.length;
  const keys = keyColumns(groups);
  const readings = new Map<ColumnProfile, ColumnReading>();
  const placeWhere = (test: (other: ColumnProfile, mark: ColumnProfile) => boolean, share: number): number =>
    range(groups[0]?.length ?? 0).findIndex((place) =>
      most(
        range(marks.length),
        (index) => {
          const other = marked[index][place];
          return other !== undefined && other !== marks[index] && test(other, marks[index]);
        },
        share,
      ),
    );
  const bounds = (other: ColumnProfile, mark: ColumnProfile): boolean =>
    other.kind === "number" && isConstant(other) && other.high >= mark.high && ![...keys.values()].includes(other);
  const reachedAt = placeWhere(
    (other, mark) => bounds(other, mark) && (other.high === mark.high || other.hint === "max"),
    0.1,
  );
  const maxAt = marked.every((group, index) => !group[reachedAt] || bounds(group[reachedAt], marks[index]))
    ? reachedAt
    : -1;
  const optionAt = placeWhere(isChoiceFor, 0.5);
  marked.forEach((group, index) => {
    const mark = marks[index];
    const question = keepsIds ? headed[index] : `Q${index + 1}`;
    const wording =
      group.find(
        (other) =>
          other &&
          other !== mark &&
          / /.test(other.heading.replace(/ ?\d+$/, "")) &&
          !other.heading.includes(mark.heading) &&
          !other.hint,
      ) ?? group.find((other) => other?.heading && other !== mark && mark.heading.includes(other.heading));
    const text = wording?.heading.replace(/^\d+: /, "").slice(0, 500);
    const reading = { ...(questions.get(mark) as ColumnReading), question, ...(text && { text }) };
    readings.set(mark, { ...reading, ...(areMaxima && { max: parseMark(mark.heading) }) });
    const key = keys.get(mark);
    const option = group[optionAt];
    if (key) readings.set(key, { role: "key", question });
    else if (option && isChoiceFor(option, mark)) readings.set(option, { role: "option", question });
    if (group[maxAt]) readings.set(group[maxAt], { role: "max", question });
  });
  return readings;
}

/** A few short answers, each of which always earns the same mark. */
export function isChoiceFor(answer: Pick<ColumnProfile, "texts">, mark: Pick<ColumnProfile, "values">): boolean {
  const given = answer.texts.filter(Boolean);
  const distinct = new Set(given).size;
  const isShort = given.every(({ length }) => length <= 80);
  return (
    distinct > 1 &&
    distinct <= Math.min(MOST_OPTIONS, given.length / 2) &&
    isShort &&
    determines(answer.texts, mark.values)
  );
}
