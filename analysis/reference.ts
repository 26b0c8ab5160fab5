/** Matches a sheet's questions to those of a model fitted on another cohort. */
import { sum } from "d3-array";
import { type MarkCell, type MarksSheet, normaliseQuestionId, roundMark } from "../core/cohort/sheet.ts";
import { sheetNotes } from "../core/cohort/sheet-messages.ts";
import { InputError } from "../core/errors.ts";
import { type IrtItem, type MarksModel, maxMark } from "../core/marks/model.ts";

/** The model's item for each question: by `questionMap`, else by id. Differing stated maxima are refused. */
export function matchQuestions(
  { questions }: MarksSheet,
  model: MarksModel,
  questionMap: Readonly<Record<string, string>> = {},
  changed: readonly string[] = [],
): { items: (IrtItem | undefined)[]; changedQuestions: string[] } {
  const inModel = createItemFinder(model.items);
  const inSheet = createItemFinder(questions);
  const mapped = new Map(
    Object.entries(questionMap).map(([from, to]) => {
      const question = inSheet(from);
      const item = inModel(to);
      if (question && item) return [question, item];
      throw new InputError({
        code: "question-map-unfit",
        values: { question: from, item: to, lacking: question ? "model" : "sheet" },
      });
    }),
  );
  const claimed = new Set(mapped.values());
  const matched = questions.map((question) => {
    const byId = inModel(question.id);
    return mapped.get(question) ?? (byId && !claimed.has(byId) ? byId : undefined);
  });
  if (!matched.some(Boolean)) {
    const values = { inSheet: questions.map(({ id }) => id), inModel: model.items.map(({ id }) => id) };
    throw new InputError({ code: "no-question-in-model", values });
  }
  const items = matched.map((item) => (item && changed.includes(item.id) ? undefined : item));
  const changedQuestions = questions.filter((_, column) => items[column] !== matched[column]).map(({ id }) => id);
  if (!items.some(Boolean))
    throw new InputError({ code: "questions-changed", values: { questions: changedQuestions } });
  items.forEach((item, column) => {
    if (!item) return;
    const { id, max, maxInferred } = questions[column];
    if (items.indexOf(item) < column) throw new InputError({ code: "item-matched-twice", values: { item: item.id } });
    // A maximum that is only the highest mark seen may be too low.
    if (max === maxMark(item) || (max < maxMark(item) ? maxInferred : item.maxInferred)) return;
    throw new InputError({
      code: "maxima-differ-in-model",
      values: { question: id, max, item: item.id, itemMax: maxMark(item) },
    });
  });
  return { items, changedQuestions };
}

function createItemFinder<T extends { id: string }>(list: readonly T[]): (id: string) => T | undefined {
  const byPlainId = Map.groupBy(list, ({ id }) => normaliseQuestionId(id));
  return (wanted) => {
    const alike = byPlainId.get(normaliseQuestionId(wanted)) ?? [];
    return alike.length === 1 ? alike[0] : alike.find(({ id }) => id === wanted);
  };
}

/** A class may not have reached a question's maximum, which the model knows. */
export function withModelMaxima(
  sheet: MarksSheet,
  items: readonly (IrtItem | undefined)[],
  model: MarksModel,
  changedQuestions: string[],
): MarksSheet {
  const questions = sheet.questions.map((question, column) => {
    const item = items[column];
    if (!item) return question;
    const { maxInferred, ...stated } = question;
    return {
      ...stated,
      max: Math.max(question.max, maxMark(item)),
      ...(maxInferred && item.maxInferred && { maxInferred }),
    };
  });
  const students = sheet.students.map((student) => {
    const extraOn = (counts: (cell: MarkCell) => boolean): number =>
      sum(student.marks, (cell, column) => (counts(cell) ? questions[column].max - sheet.questions[column].max : 0));
    const outOf = roundMark(student.outOf + extraOn((cell) => cell !== null && cell !== "absent"));
    if (student.totalAtMost === undefined) return { ...student, outOf };
    const totalAtMost = roundMark(student.totalAtMost + extraOn((cell) => cell === "absent" || cell === "doubtful"));
    return { ...student, outOf, totalAtMost };
  });
  const allKnown = questions.every(({ maxInferred }) => !maxInferred);
  const messages = sheet.messages.filter(({ code }) => !(allKnown && code === "maxima-inferred"));
  const unmatched = questions
    .filter(({ id }, column) => !items[column] && !changedQuestions.includes(id))
    .map(({ id }) => id);
  const inModel = model.items.filter((item) => !items.includes(item)).map(({ id }) => id);
  if (unmatched.length > 0)
    messages.push({ code: "questions-not-in-model", values: { questions: unmatched, inModel } });
  if (changedQuestions.length > 0)
    messages.push({ code: "questions-changed", values: { questions: changedQuestions } });
  return { ...sheet, questions, students, ...sheetNotes(messages) };
}
