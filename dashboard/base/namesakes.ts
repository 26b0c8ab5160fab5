import type { BASE_WORDING } from "./wording.ts";

/** Namesakes are numbered in the order of their ids, so that each has the same number on every screen. */
export function distinctNames(
  students: string[],
  nameOf: (student: string) => string,
  words: typeof BASE_WORDING,
): (student: string) => string {
  const byName = Map.groupBy([...new Set(students)].sort(), (student) => nameOf(student));
  return (student) => {
    const name = nameOf(student);
    const namesakes = byName.get(name) ?? [];
    const number = namesakes.indexOf(student) + 1;
    return namesakes.length > 1 && number > 0 ? words.namesake({ name, number }) : name;
  };
}
