/** Several classes on one sheet, each under its own header. */
import { expect, it } from "vitest";
import { listed } from "./simulated-class.ts";
import { MARKS, MAXIMA, NAMES, QUESTIONS, TOTALS } from "./six-questions.ts";
import { read } from "./support.ts";

const HALVES = [
  [0, 1, 2, 3, 4],
  [5, 6, 7, 8, 9],
];
const AUFGABEN = QUESTIONS.map((q) => `Aufgabe ${q + 1}`);

it("reads classes that stand side by side under headings in another language", async () => {
  const rows = HALVES[0].map((row) => HALVES.map((half) => `${NAMES[half[row]]},${MARKS[half[row]]}`).join(",,"));
  expect(listed(await read([`Schüler,${AUFGABEN},,Schüler,${AUFGABEN}`, ...rows].join("\n")))).toEqual(TOTALS);
});

it("reads classes that stand under one another with their students across the top", async () => {
  const band = (half, index) => [
    `11${"AB"[index]}`,
    `Question,${half.map((s) => NAMES[s])}`,
    ...QUESTIONS.map((q) => `Q${q + 1},${half.map((s) => MARKS[s][q])}`),
    "",
  ];
  const sheet = await read(HALVES.flatMap(band).join("\n"));
  expect(listed(sheet)).toEqual(TOTALS);
  expect(new Set(sheet.students.map(({ group }) => group))).toEqual(new Set(["11A", "11B"]));
});

it("reads every class where each has its row of names under its maxima", async () => {
  const block = (half, index) => [
    `11${"AB"[index]}`,
    `Question,${QUESTIONS.map((q) => `Q${q + 1}`)}`,
    `Max mark,${MAXIMA}`,
    "Student",
    ...half.map((s) => `${NAMES[s]},${MARKS[s]}`),
    "",
  ];
  expect(listed(await read(HALVES.flatMap(block).join("\n")))).toEqual(TOTALS);
});

it("does not take a repeated header of bare numbers for a table of grades", async () => {
  const block = (half) => [`Name,${QUESTIONS.map((q) => q + 1)}`, ...half.map((s) => `${NAMES[s]},${MARKS[s]}`), ""];
  expect(listed(await read(HALVES.flatMap(block).join("\n")))).toEqual(TOTALS);
});

it("takes no student from a repeated header where each class is only numbered", async () => {
  const head = `No,Group,${QUESTIONS.map((q) => `0${q + 1}.1`)}`;
  const block = (half, index) => [head, ...half.map((s, at) => `${at + 1},${["Oak", "Ash"][index]},${MARKS[s]}`), ""];
  expect(listed(await read(HALVES.flatMap(block).join("\n")))).toEqual(TOTALS);
});
