import { InputError } from "../core/errors.ts";

/** Their ids are held in memory, to be checked against the erased and indexed. */
export const MAX_STUDENTS = 5_000_000;

export function addStudent(students: Set<string>, student: string): void {
  if (student === "" || students.has(student)) return;
  if (students.size >= MAX_STUDENTS) {
    throw new InputError({ code: "job-too-many-students", values: { limit: MAX_STUDENTS } });
  }
  // A cell is a slice of the text that it was cut from, and would keep all of that in memory.
  students.add(structuredClone(student));
}

/**
 * Makes a function that says whether an id may be new to it. Looking each row of a shuffled log up in a large `Set` of
 * strings costs more than parsing the row, so ids are known by two 32-bit hashes (FNV-1a, and one on MurmurHash2's
 * multiplier) in a table with linear probing. Two of a million ids share both about once in 40 million jobs.
 */
export function newIdDetector(): (id: string) => boolean {
  let table = new Int32Array(1 << 16);
  let count = 0;
  return (id) => {
    let first = 0x811c9dc5 | 0;
    let second = id.length;
    for (let at = 0; at < id.length; at++) {
      first = Math.imul(first ^ id.charCodeAt(at), 0x01000193);
      second = Math.imul(second ^ id.charCodeAt(at), 0x5bd1e995);
      second ^= second >>> 15;
    }
    // A pair of zeros is an empty slot, so an id that hashes to it is new every time.
    let slot = (second << 1) & (table.length - 1);
    for (; table[slot] !== 0 || table[slot + 1] !== 0; slot = (slot + 2) & (table.length - 1)) {
      if (table[slot] === first && table[slot + 1] === second) return false;
    }
    table[slot] = first;
    table[slot + 1] = second;
    // A table that is half full is simply replaced, which makes each id so far new once more.
    if (++count * 4 > table.length) {
      table = new Int32Array(table.length * 4);
      count = 0;
    }
    return true;
  };
}
