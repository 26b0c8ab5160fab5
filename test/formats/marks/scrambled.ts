/** Sheets with known marks, whose headings and labels are nonsense and whose columns are in any order. */
import { range, shuffler, sum } from "d3-array";
import { randomNormal } from "d3-random";
import { seededRandom } from "../../../core/random.ts";
import { csvText } from "../../../formats/table/write.ts";

const ALPHABETS = ["bcdfghjklnpqrstvwxz", "абвгдежзиклнпрстуф", "点数問題合計番号氏名", "abcdef0123456789"];

type Sitting = { id: string; marks: number[]; day: number; serial: number };
type Column = { max?: number; cell: (row: Sitting) => string | number };
type Sheet = { text: string; hasTotal: boolean; questions: number; totals: Record<string, number> };

const present = (columns: (Column | false)[]): Column[] => columns.filter((column) => column !== false);

export function scrambledSheet(seed: number, [fewest, most] = [10, 60]): Sheet {
  const random = seededRandom(seed);
  const normal = randomNormal.source(random)();
  const shuffle = shuffler(random);
  const between = (low: number, high: number) => low + Math.floor(random() * (high - low + 1));
  const pick = <T>(things: T[]): T => things[between(0, things.length - 1)];
  const chance = (share: number) => random() < share;
  const letters = [...pick(ALPHABETS)];
  const word = () =>
    range(between(5, 9))
      .map(() => pick(letters))
      .join("");
  const name = () =>
    range(6)
      .map(() => pick([..."aeioulmnrst"]))
      .join("")
      .replace(/^./, (first) => first.toUpperCase());

  const highest = pick([1, 3, 6]);
  const maxima = range(between(4, 30)).map(() => between(1, highest));
  const difficulties = maxima.map(() => normal());
  const outOf = sum(maxima);
  const marksOf = (ability: number) =>
    maxima.map((max, question) =>
      sum(range(max), () => Number(chance(1 / (1 + Math.exp(difficulties[question] - ability))))),
    );
  const idOf = pick<(index: number) => string | number>([
    (index) => `S${101 + index}`,
    (index) => 52000 + 7 * index,
    (index) => `u${index}@example.org`,
    () => `${name()} ${name()}`,
  ]);
  const students = range(between(fewest, most)).map((index) => ({
    id: String(idOf(index)),
    marks: marksOf(normal()),
    day: 3,
    serial: 700100 + index,
  }));
  const isNamed = students[0].id.includes(" ");
  const retakes =
    !isNamed && chance(0.3)
      ? students
          .slice(0, between(1, 4))
          .map((first, index) => ({ ...first, marks: marksOf(1), day: 17, serial: 700900 + index }))
      : [];

  const total = ({ marks }: Sitting) => sum(marks);
  const hasTotal = chance(0.75);
  const numeric = present([
    ...maxima.map((max, question): Column => ({ max, cell: ({ marks }) => marks[question] })),
    hasTotal && { max: outOf, cell: total },
    chance(0.5) && { cell: (row) => Number(((100 * total(row)) / outOf).toFixed(seed % 3)) },
    chance(0.4) && { cell: (row) => 1 + Math.floor((8 * total(row)) / outOf) },
  ]);
  const answers = range(chance(0.4) ? between(1, 4) : 0).map((question): Column => {
    const options = pick<(string | number)[]>([
      ["A", "B", "C", "D"],
      [1, 2, 3, 4],
      [12, 160, 7, 40],
      [name(), name(), name()],
    ]);
    return { cell: ({ marks }) => (marks[question] === maxima[question] ? options[0] : pick(options.slice(1))) };
  });
  const extras = present([
    ...answers,
    chance(0.3) && { cell: (row) => "UEDCBA"[Math.floor((5 * total(row)) / outOf)] },
    chance(0.3) && { cell: ({ serial }) => serial },
    (retakes.length > 0 || chance(0.3)) && {
      cell: ({ day }) => `2026-03-${String(day).padStart(2, "0")} 09:${between(10, 59)}`,
    },
  ]);
  const id: Column = { cell: (row) => row.id };
  const rest = chance(0.6) ? shuffle([...numeric, ...extras]) : [...extras, ...numeric];
  const columns = chance(0.3) ? shuffle([id, ...rest]) : [id, ...rest];

  const labelled = (cell: (column: Column) => string | number) =>
    columns.map((column) => (column === id ? word() : numeric.includes(column) ? cell(column) : ""));
  const averages = chance(0.5)
    ? [labelled(({ cell }) => (sum(students, (row) => Number(cell(row))) / students.length).toFixed(1 + (seed % 2)))]
    : [];
  const body = [...[...students, ...retakes].map((row) => columns.map(({ cell }) => cell(row))), ...averages];
  const head = [
    ...(chance(0.2) ? [[word()]] : []),
    chance(0.15) ? columns.map((_, column) => `v${column + 1}`) : columns.map(word),
    ...(chance(0.3) ? [labelled(({ max }) => max ?? "")] : []),
  ];
  return {
    text: csvText([...head, ...(chance(0.3) ? shuffle(body) : body)]),
    hasTotal,
    questions: maxima.length,
    totals: Object.fromEntries(students.map((student) => [student.id, total(student)])),
  };
}
