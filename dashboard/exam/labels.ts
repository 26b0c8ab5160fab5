/** Puts the host's names, titles and wording into an analysis, which is then drawn as any other is. */
import type { ArchetypeProfile, CohortAnalysis, Reteach, StudentResult } from "../../core/cohort/analysis.ts";
import type { Message } from "../../core/messages/index.ts";

export interface Labelling {
  nameOf(student: string): string;
  titleOf(item: string): string;
  word(message: Message): string;
  /** A platform's ids mean nothing to a teacher, and give way to labels. Those of their own sheet stay beside them. */
  hidesIds: boolean;
  /** Which of the platform's items a question is, if any. A paper's Q1 is seldom the online test's. */
  itemOf(question: string): string | undefined;
}

/** These are about the ids themselves. */
const KEEP_IDS = ["join-doubtful", "student-repeated"];

export interface Labeller {
  say(message: Message): string;
  /** For the whole analysis, or some classes' part of it. */
  label(part: CohortAnalysis): CohortAnalysis;
}

export function labellerFor(
  whole: CohortAnalysis | undefined,
  { nameOf, titleOf, word, hidesIds, itemOf }: Labelling,
): Labeller {
  const sheetNames = new Map(whole?.students.map((each) => [each.student, nameApart(each)]));
  const hostName = (id: string): string | undefined => (nameOf(id) === id ? undefined : nameOf(id));
  const hostTitle = (id?: string): string | undefined => (id && titleOf(id) !== id ? titleOf(id) : undefined);
  // A sheet's 7 and the platform's 7 may be two people, so the sheet's own name comes first.
  const student = (id: string): string => sheetNames.get(id) ?? nameOf(id);
  const titles = distinctTitles(hidesIds ? (whole?.questions.map(({ id }) => id) ?? []) : [], titleOf);
  const question = (id: string): string => titles.get(id) ?? id;
  const relabel: Record<string, (id: string) => string> = {
    student,
    students: student,
    question,
    questions: question,
    inModel: titleOf,
    item: titleOf,
  };
  const say = (message: Message): string => {
    if (KEEP_IDS.includes(message.code)) return word(message);
    const values = Object.entries(message.values).map(([key, value]) => {
      const one = (each: unknown): unknown => (typeof each === "string" && relabel[key] ? relabel[key](each) : each);
      return [key, Array.isArray(value) ? value.map(one) : one(value)];
    });
    return word({ ...message, values: Object.fromEntries(values) } as Message);
  };
  const ofKind = <T extends { kind: string; id: string }>(each: T): T =>
    each.kind === "question" ? { ...each, id: question(each.id) } : each;
  const reteach = (each: Reteach): Reteach => ({
    ...each,
    question: question(each.question),
    reason: each.reasons?.map(say).join(" ") ?? each.reason,
  });
  const profile = ({ shape, ...each }: ArchetypeProfile): ArchetypeProfile => ({
    ...each,
    shape: shape && { ...shape, strengths: shape.strengths.map(question), weaknesses: shape.weaknesses.map(question) },
  });
  const label = (part: CohortAnalysis): CohortAnalysis => ({
    ...part,
    reteach: part.reteach.map(reteach),
    questions: part.questions.map((each) =>
      hidesIds ? { ...each, id: question(each.id) } : { ...each, text: each.text ?? hostTitle(itemOf(each.id)) },
    ),
    topics: part.topics.map((each) => ({ ...each, questions: each.questions.map(question) })),
    groups: part.groups.map((each) => ({
      ...each,
      standouts: each.standouts.map(ofKind),
      reteach: each.reteach?.map(reteach),
    })),
    archetypes: part.archetypes && { ...part.archetypes, profiles: part.archetypes.profiles.map(profile) },
    links: part.links.map((each) => ({ ...each, from: question(each.from), to: question(each.to) })),
    students: part.students.map((each) => ({
      ...each,
      ...(hidesIds ? { student: student(each.student) } : { name: each.name ?? hostName(each.student) }),
      notReached: each.notReached?.map(question),
      weaknesses: each.weaknesses.map(ofKind),
    })),
    issues: part.issues.map((issue) => ({ ...issue, message: say(issue) })),
    notes: part.messages.map(say),
  });
  return { say, label };
}

/** Namesakes on a sheet with no ids go by their name and a suffix, which says more than the name does. */
const nameApart = ({ student, name }: StudentResult): string | undefined =>
  name && student.startsWith(name) ? undefined : name;

/** All that tells a student from another, for a list to choose from. */
export const identify = (each: StudentResult, nameOf: (student: string) => string): string =>
  [nameApart(each), each.name ? each.student : nameOf(each.student), each.group].filter(Boolean).join(" · ");

/** The report finds a question by its id, so two items with one title are numbered. */
function distinctTitles(ids: string[], titleOf: (id: string) => string): Map<string, string> {
  const taken = new Set<string>();
  return new Map(
    ids.map((id) => {
      let title = titleOf(id);
      for (let count = 2; taken.has(title); count++) title = `${titleOf(id)} (${count})`;
      taken.add(title);
      return [id, title];
    }),
  );
}
