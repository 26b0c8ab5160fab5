/** The part of an analysis that one class's teacher may see. */
import { InputError } from "../errors.ts";
import type { Message } from "../messages/index.ts";
import type { CohortAnalysis, CohortSummary, Reteach } from "./analysis.ts";
import { withoutRemark, withoutSmallGroups } from "./disclosure.ts";
import type { SheetStudent } from "./sheet.ts";
import { messageAbout } from "./sheet-messages.ts";
import { rewordAnalysis } from "./wording.ts";

/** The name of a student's entry in `groups`. A class's tiers are kept apart, because their papers differ. */
export const classLabel = ({ group, tier }: SheetStudent, { tiers }: Pick<CohortSummary, "tiers">): string =>
  [group, tiers && tier].filter(Boolean).join(" ") || "No class";

/**
 * Keeps some classes' students, with their notes, issues and class figures. Figures for the whole cohort stay, except
 * those of a tier or a question that only one or two students of other classes took.
 *
 * @param classes Names of classes, in any case.
 * @returns An analysis with no row, name, note or cell of anyone else, and with `onlyClasses` set. Its notes give no advice
 * on options.
 * @throws InputError where a class is not in the analysis.
 * @example
 * await writeFile("11A.json", JSON.stringify(selectClasses(analysis, ["11A"])));
 */
export function selectClasses(analysis: CohortAnalysis, classes: readonly string[]): CohortAnalysis {
  const onlyClasses = [...new Set(classes.map((name) => findClass(analysis, name)))];
  const students = analysis.students.filter(({ group }) => group !== undefined && onlyClasses.includes(group));
  const ids = new Set(students.map(({ student }) => student));
  const labels = new Set(students.map((student) => classLabel(student, analysis.summary)));
  const theirs = <M extends Message>(messages: M[]): M[] =>
    // A finished sentence, as version 1 stored them, cannot say for certain whom it is about.
    messages.flatMap((message) => (message.code === "text" ? [] : (messageAbout(message, (id) => ids.has(id)) ?? [])));
  return rewordAnalysis({
    ...withoutSmallGroups(analysis, students),
    onlyClasses,
    students,
    groups: analysis.groups.filter(({ group }) => labels.has(group)),
    issues: theirs(analysis.issues).map(withoutRemark),
    messages: theirs(analysis.messages),
  });
}

/** The reteach lists that a report leads with: the chosen classes' own, or else the cohort's. */
export function reteachLists({ onlyClasses, groups, reteach }: CohortAnalysis): { name?: string; list: Reteach[] }[] {
  const own = onlyClasses ? groups.flatMap(({ group, reteach: list }) => (list ? [{ name: group, list }] : [])) : [];
  return own.length > 0 ? own : [...Map.groupBy(reteach, ({ tier }) => tier)].map(([name, list]) => ({ name, list }));
}

function findClass({ students }: CohortAnalysis, name: string): string {
  const known = [...new Set(students.flatMap(({ group }) => group ?? []))];
  const found = known.find((group) => group.toLowerCase() === name.trim().toLowerCase());
  if (found !== undefined) return found;
  throw new InputError({ code: "no-such-class", values: { name, classes: known } });
}
