/** Marks multiple-choice questions by their keys, and keeps the option that each student chose. */
import type { BankItem } from "../../../core/bank/item.ts";
import { matchesKey, normaliseKey, normaliseOption } from "../../../core/cohort/options.ts";
import { normaliseQuestionId } from "../../../core/cohort/sheet.ts";
import { InputError } from "../../../core/errors.ts";
import type { Message } from "../../../core/messages/index.ts";
import { questionLabel } from "../../../core/text.ts";
import { isMark, parseCell } from "../cell-values.ts";
import type { RawQuestion, RawTable } from "./raw-table.ts";

/** More different answers than this were typed, not chosen, and are marked but not kept. */
const MOST_ANSWERS = 32;
const LONGEST_OPTION = 80;

/**
 * @param overrides Whether the items win over what the sheet states, as a bank does. A tab of questions only fills in.
 * @param isShared Whether another paper has a question with this id, so that an item must name the paper too.
 */
export function withListedQuestions(
  table: RawTable,
  items: readonly BankItem[],
  overrides: boolean,
  isShared: (id: string) => boolean,
): RawTable {
  if (items.length === 0) return table;
  const byId = Map.groupBy(items, ({ item }) => normaliseQuestionId(item));
  const listed = table.questions.map(({ id, paper = table.name }) => {
    const found =
      byId.get(normaliseQuestionId(`${paper} ${questionLabel(id)}`)) ??
      (isShared(id) ? [] : byId.get(normaliseQuestionId(id)));
    return found?.length === 1 ? found[0] : found?.find(({ item }) => overrides && item === id);
  });
  const count = listed.filter(Boolean).length;
  if (!overrides && count < listed.length) return table;
  const questions = table.questions.map((question, column): RawQuestion => {
    const item = listed[column];
    const pick = <T>(own: T | undefined, theirs: T | undefined): T | undefined =>
      overrides ? (theirs ?? own) : (own ?? theirs);
    const key = pick(question.key, item?.key && normaliseKey(item.key));
    return {
      ...question,
      max: pick(question.max, item?.max),
      topic: pick(question.topic, item?.topic),
      key,
      optionCount: item?.options ?? question.optionCount,
    };
  });
  const note: Message = overrides
    ? { code: "bank-matched", values: { count, of: listed.length } }
    : { code: "questions-listed", values: {} };
  return { ...table, questions, notes: [...table.notes, note] };
}

/** Afterwards every cell is a mark or a code, and `options` holds normalised choices, or nothing where there is none. */
export function withOptionsMarked(table: RawTable): RawTable {
  if (!table.rows.some(({ options }) => options)) return table;
  const unkeyed = table.questions.filter(
    ({ needsKey, key }, column) => needsKey && !key && !table.rows.some(({ keys }) => keys?.[column]),
  );
  if (unkeyed.length > 0)
    throw new InputError({
      code: "key-missing",
      values: { place: table.place, questions: unkeyed.map(({ id }) => id) },
    });
  const questions = table.questions.map((question, column) => markQuestion(table, question, column));
  const count = table.questions.filter(({ needsKey }) => needsKey).length;
  return {
    ...table,
    questions,
    notes: count > 0 ? [...table.notes, { code: "options-marked", values: { count } }] : table.notes,
  };
}

function markQuestion({ rows }: RawTable, question: RawQuestion, column: number): RawQuestion {
  const { needsKey } = question;
  const max = needsKey ? (question.max ?? 1) : question.max;
  const spellings = new Map<string, { option: string; isAnswer: boolean }>();
  const rowKeys = new Set<string>();
  const marksOf = new Map<string, number>();
  for (const row of rows) {
    const text = row.options?.[column] ?? "";
    const key = question.key ?? (row.keys?.[column] ? normaliseKey(row.keys[column]) : undefined);
    if (key) rowKeys.add(key);
    const spelling = spellings.get(text) ?? { option: normaliseOption(text), isAnswer: !isNoAnswer(text) };
    spellings.set(text, spelling);
    const { option } = spelling;
    const isRight = key !== undefined && matchesKey(option, key);
    const isChosen = isRight || spelling.isAnswer;
    if (row.options) row.options[column] = isChosen ? option.slice(0, LONGEST_OPTION) : "";
    // Among lettered options, a 1 or a 0 may be a mark that was given by hand.
    const isUnmarkable = key === undefined || (/^[01]$/.test(text) && /^\p{L}$/u.test(key));
    if (needsKey && isChosen)
      row.cells[column] = isUnmarkable ? text.padEnd(2, "?") : String(isRight ? max : (question.min ?? 0));
    if (!isChosen || marksOf.has(option)) continue;
    const mark = parseCell(row.cells[column], max);
    marksOf.set(option.slice(0, LONGEST_OPTION), isMark(mark) ? mark : 0);
  }
  const best = Math.max(0, ...(marksOf.size <= MOST_ANSWERS ? marksOf.values() : []));
  const earning =
    best >= (max ?? best) && best > 0 ? [...marksOf.keys()].filter((option) => marksOf.get(option) === best) : [];
  const key = [...rowKeys][0] ?? (earning.sort().join("|") || undefined);
  const seen = new Set([...marksOf.keys(), ...(key?.split("|") ?? [])]);
  // Where versions of a paper have different keys, B is not the same answer for everyone.
  if (marksOf.size === 0 || seen.size > MOST_ANSWERS || rowKeys.size > 1) {
    for (const { options } of rows) if (options) options[column] = "";
    return { ...question, max, key: rowKeys.size > 1 ? undefined : key };
  }
  const options = [...seen].sort(new Intl.Collator("en", { numeric: true }).compare);
  const single = options.filter((option) => !/\+|^\W$/u.test(option) || /\p{L}{2}|^\p{L}$/u.test(option)).length;
  const optionCount = key?.includes("+") ? undefined : (question.optionCount ?? (single > 1 ? single : undefined));
  return { ...question, max, key, options, optionCount };
}

/** A, AB, O and X are options here, though among marks they are codes. */
export function isNoAnswer(text: string): boolean {
  const value = parseCell(text);
  return (
    value === "empty" ||
    value === "no response" ||
    value === "not applicable" ||
    (value === "absent" && text.length > 2) ||
    (value === "not given" && !/^none$/i.test(text))
  );
}
