/** The forms that pair students with an earlier mock's, and questions with the model's items. */
import { html } from "lit";
import type { StudentResult } from "../../core/cohort/analysis.ts";
import type { Message } from "../../core/messages/index.ts";
import { ownValue } from "../../core/own-value.ts";
import { type Choices, selectField } from "../base/controls.ts";
import { identify } from "./labels.ts";
import type { Screen } from "./screen.ts";

type Pairs = Record<string, string>;

interface Pairing {
  title: string;
  ours: Choices;
  theirs: Choices;
  pairs?: Pairs;
  save(pairs: Pairs): unknown;
}

function askPairs({ words, ask }: Screen, { title, ours, theirs, pairs, save }: Pairing): void {
  const choices: Choices = [["", words["exam.pair.none"]], ...theirs];
  ask({
    title,
    body: () =>
      html`<div class="fields">${ours.map(([id, label], index) => selectField(label, `${index}`, choices, ownValue(pairs, id)))}</div>`,
    answer(fields) {
      const chosen = ours.map(([id], index) => [id, fields(`${index}`)]).filter(([, other]) => other);
      if (new Set(chosen.map(([, other]) => other)).size < chosen.length) return words["exam.pair.twice"];
      return save(Object.fromEntries(chosen));
    },
  });
}

const NOT_COMPARED = ["earlier-join-doubtful", "not-in-earlier-mock"];

export function unpairedStudents({ session: { saved, options } }: Screen): string[] {
  const listed = saved?.analysis.messages.flatMap(({ code, students = [] }) =>
    NOT_COMPARED.includes(code) ? students : [],
  );
  return [...new Set([...Object.keys(options.earlierStudents ?? {}), ...(listed ?? [])])];
}

export async function pairStudents(screen: Screen): Promise<void> {
  const { words, session, nameOf } = screen;
  const unpaired = new Set(unpairedStudents(screen));
  const earlier = await session.readEarlier();
  if (!earlier || !session.saved) return;
  const choice = (each: StudentResult): Choices[0] => [each.student, identify(each, nameOf)];
  askPairs(screen, {
    title: words["exam.pair.students"],
    ours: session.saved.analysis.students.filter(({ student }) => unpaired.has(student)).map(choice),
    theirs: earlier.analysis.students.map(choice).sort(([, a], [, b]) => a.localeCompare(b)),
    pairs: session.options.earlierStudents,
    save: (earlierStudents) => session.change({ earlierStudents }),
  });
}

/** From the refusal or the note that says which questions the model lacks. Those that were paired by hand are added. */
export function unpairedQuestions({ session: { saved, failure, options } }: Screen): {
  ours: string[];
  theirs: string[];
} {
  const { reason } = (failure?.error ?? {}) as { reason?: Message };
  const ours = Object.keys(options.questionMap ?? {});
  const theirs = Object.values(options.questionMap ?? {});
  for (const { code, values } of reason ? [reason] : (saved?.analysis.messages ?? [])) {
    if (code !== "no-question-in-model" && code !== "questions-not-in-model") continue;
    ours.push(...(code === "no-question-in-model" ? values.inSheet : values.questions));
    theirs.push(...(values.inModel ?? []));
  }
  return { ours: [...new Set(ours)], theirs: [...new Set(theirs)] };
}

export function pairQuestions(screen: Screen): void {
  const { words, session, titleOf } = screen;
  const { ours, theirs } = unpairedQuestions(screen);
  const choice = (id: string): Choices[0] => [id, titleOf(id)];
  askPairs(screen, {
    title: words["exam.option.questionMap"],
    ours: ours.map(choice),
    theirs: theirs.map(choice),
    pairs: session.options.questionMap,
    save: (questionMap) => session.change({ questionMap }),
  });
}
