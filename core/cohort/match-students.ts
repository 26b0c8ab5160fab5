/**
 * Finds the same students on two sheets: papers of one exam, or two mocks. Candidate numbers are given out afresh and
 * names are shared, so neither is trusted against the other, and a doubtful pair is reported and never joined.
 */
import { normaliseStudentKey, type SheetStudent } from "./sheet.ts";

export type StudentIdentity = Pick<SheetStudent, "student" | "name" | "group" | "tier">;

interface JoinDoubt {
  row: number;
  otherRow: number;
  /** The same id with another name; the same name with another id; or a name or id that several students share. */
  why: "names-differ" | "ids-differ" | "namesakes";
}

export interface StudentMatches {
  /** For each student, their index on the other sheet. */
  rows: (number | undefined)[];
  /** Students who were left unmatched, though someone on the other sheet could be them. */
  doubts: JoinDoubt[];
}

interface MatchKeys {
  id: string;
  exactId: string;
  /** Empty where the sheet gives only an id, or only a name, which then stands as the id. */
  name: string;
  group: string;
}

function keysOf({ student, name = "", group = "" }: StudentIdentity): MatchKeys {
  // The reader tells repeated students apart by a suffix, and names unnamed ones after their rows. Neither identifies.
  const exactId = /^Unnamed /.test(student) ? "" : student.replace(/ \([^()]*\)′*$/, "");
  const id = normaliseStudentKey(exactId);
  const nameKey = normaliseStudentKey(name);
  return { id, exactId, name: nameKey === id ? "" : nameKey, group: group.toLowerCase().replaceAll(" ", "") };
}

/** One name has a middle name more, or an initial for a word, or lacks its accents, or has one letter of a long word mistyped. */
function areAlike(a: string, b: string): boolean {
  const wordsOf = (name: string): string[] =>
    name
      .normalize("NFD")
      .replace(/[\u0300-\u036f.'’]/g, "")
      .split(/[ -]/);
  const [fewer, more] = [a, b].map(wordsOf).sort((x, y) => x.length - y.length);
  const odd = fewer.filter((word) => !more.includes(word));
  const isVariant = (x: string, y: string): boolean =>
    x.startsWith(y) ||
    y.startsWith(x) ||
    (x.length > 4 && x.length === y.length && [...x].filter((letter, at) => letter !== y[at]).length === 1);
  return (
    odd.length === 0 ||
    (odd.length === 1 && fewer.length > 1 && more.some((word) => !fewer.includes(word) && isVariant(odd[0], word)))
  );
}

/** @param statedMatch The `student` among `those` whom the user says that one of `these` is. It is taken on trust. */
export function matchStudents<Student extends StudentIdentity>(
  these: readonly Student[],
  those: readonly StudentIdentity[],
  statedMatch?: (student: Student) => string | undefined,
): StudentMatches {
  const ours = these.map(keysOf);
  const theirs = those.map(keysOf);
  const rows: (number | undefined)[] = these.map(() => undefined);
  const taken = new Set<number>();
  const indexBy = (side: MatchKeys[], key: (keys: MatchKeys) => string): Map<string, number[]> => {
    const index = Map.groupBy(side.keys(), (row) => key(side[row]));
    index.delete("");
    return index;
  };
  /** Unmatched pairs that have a key to themselves on both sheets. */
  const pairsBy = (key: (keys: MatchKeys) => string): [number, number][] => {
    if (taken.size === Math.min(ours.length, theirs.length)) return [];
    const others = indexBy(theirs, key);
    return [...indexBy(ours, key)].flatMap(([text, [row, ...more]]): [number, number][] => {
      const found = others.get(text) ?? [];
      const isFree = more.length === 0 && found.length === 1 && rows[row] === undefined && !taken.has(found[0]);
      return isFree ? [[row, found[0]]] : [];
    });
  };
  const join = (pairs: [number, number][]): void => {
    for (const [row, other] of pairs) {
      rows[row] = other;
      taken.add(other);
    }
  };
  const inClass = (key: (keys: MatchKeys) => string) => (keys: MatchKeys) =>
    key(keys) && keys.group && `${key(keys)}\n${keys.group}`;
  const byId = ({ id }: MatchKeys): string => id;
  const byBoth = ({ id, name }: MatchKeys): string => id && `${id}\n${name}`;
  const byName = ({ id, name }: MatchKeys): string => name || id;
  for (const [row, student] of these.entries()) {
    const stated = statedMatch?.(student);
    const other = stated === undefined ? -1 : those.findIndex((each) => each.student === stated);
    if (other >= 0 && !taken.has(other)) join([[row, other]]);
  }
  const statedPairs = taken.size;
  join(pairsBy(({ exactId, name }) => exactId && `${exactId}\n${name}`));
  for (const key of [byBoth, inClass(byBoth)]) join(pairsBy(key));
  const haveIds = ([row, other]: [number, number]): boolean => Boolean(ours[row].name && theirs[other].name);
  // Where most who share a name share an id too, the two sheets use the same ids.
  const idsAgree = taken.size - statedPairs > pairsBy(byName).filter(haveIds).length;
  for (const key of [byName, inClass(byName)]) join(pairsBy(key).filter((pair) => !(idsAgree && haveIds(pair))));
  // Ali and Alia are one student misspelt, unless either sheet's spelling is someone else's on the other.
  const ourNames = new Set(ours.map(({ name }) => name));
  const theirNames = new Set(theirs.map(({ name }) => name));
  const isMisspelt = (our: string, their: string): boolean =>
    our === their || (!theirNames.has(our) && !ourNames.has(their) && areAlike(our, their));
  for (const key of [byId, inClass(byId)]) {
    join(
      pairsBy(key).filter(
        (pair) => !haveIds(pair) || (idsAgree && isMisspelt(ours[pair[0]].name, theirs[pair[1]].name)),
      ),
    );
  }

  const free = theirs.map((keys, row): MatchKeys => (taken.has(row) ? keysOf({ student: "" }) : keys));
  const freeIds = indexBy(free, byId);
  const freeNames = indexBy(free, byName);
  const doubts = ours.flatMap((keys, row): JoinDoubt[] => {
    const sameName = freeNames.get(byName(keys));
    const otherRow = (sameName ?? freeIds.get(keys.id))?.[0];
    if (rows[row] !== undefined || otherRow === undefined) return [];
    // Tiers that each number their students from 1 share ids, not students.
    if (!sameName && these[row].tier !== those[otherRow].tier) return [];
    if (!haveIds([row, otherRow]) || byBoth(keys) === byBoth(theirs[otherRow]))
      return [{ row, otherRow, why: "namesakes" }];
    return [{ row, otherRow, why: !sameName ? "names-differ" : idsAgree ? "ids-differ" : "namesakes" }];
  });
  return { rows, doubts };
}
