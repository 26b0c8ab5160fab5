/** Headers over two rows, students across the top, and counts beside the marks, in other languages than English. */
import { range, sum, transpose } from "d3-array";
import { describe, expect, it } from "vitest";
import { lines, listed, simulatedClass } from "./simulated-class.ts";
import { read } from "./support.ts";

const { marks, maxima, names, totals } = simulatedClass(5);
const ROWS = marks.map((own, s) => `${names[s]},${own}`);
const reason = (code) => ({ reason: { code } });

it.each([
  ["letters", "Élève,Ex.1,,Ex.2,,,Ex.3,Ex.4,", ",a,b,a,b,c,,a,b"],
  ["another alphabet's letters", ",№1,,№2,,,№3,,", "Ученик,а,б,а,б,в,а,б,в"],
  ["numbers in brackets", "氏名,問1,,問2,,,問3,,", ",（1）,（2）,（1）,（2）,（3）,（1）,（2）,（3）"],
  ["dotted numbers", "Uczeń,Zad. 1,,Zad. 2,,,Zad. 3,,", ",1.1,1.2,2.1,2.2,2.3,3.1,3.2,3.3"],
  ["numbered words", "Öğrenci,1. Bölüm,,,,2. Bölüm,,,", ",S1,S2,S3,S4,S5,S6,S7,S8"],
])("reads every column where merged headings stand over %s", async (_, upper, lower) => {
  expect(listed(await read(lines(upper, lower, ROWS)))).toEqual(totals);
});

it("asks about unheaded columns among the questions", async () => {
  const head = "Élève,Calcul,Fractions,,Aires,Angles,,Volumes,Durées";
  await expect(read(lines(head, ROWS))).rejects.toMatchObject(reason("columns-unlike"));
});

it("counts criteria whose names are also a column's role", async () => {
  const rows = marks.map((own, s) => `${names[s]},${own.slice(0, 4)}`);
  const sheet = await read(lines("Name,Content,Response,Language,Accuracy", `Out of,${maxima.slice(0, 4)}`, rows));
  expect(listed(sheet)).toEqual(marks.map((own) => sum(own.slice(0, 4))));
});

describe("students across the top", () => {
  const down = (label) => transpose(marks).map((own, q) => `${label(q + 1)},${own}`);

  it.each([
    ["names under seat numbers", [`,${range(1, 21)}`, `Aufgabe,${names}`]],
    ["ids", [`Aufgabe,${range(20).map((s) => 41_007 + 3 * s)}`]],
  ])("are read as %s where a row of totals proves it, and asked about where nothing does", async (_, head) => {
    const rows = down((q) => `A${q}`);
    expect(listed(await read(lines(head, rows, `Summe,${totals}`)))).toEqual(totals);
    await expect(read(lines(head, rows))).rejects.toHaveProperty("layout");
  });

  it.each([
    (q) => `Item ${q}`,
    (q) => `0${Math.ceil(q / 2)}.${2 - (q % 2)}`,
    (q) => `Soru ${q} (${maxima[q - 1]} puan)`,
  ])("are read where the rows can only be questions", async (label) => {
    expect(listed(await read(lines(`,${names}`, down(label))))).toEqual(totals);
  });
});

describe("counts", () => {
  it("of right and wrong answers in each section are asked about", async () => {
    const sections = ["Türkçe", "Fen", "Tarih", "Müzik"];
    const rows = marks.map((own, s) => {
      const right = range(4).map((section) => own[2 * section] + own[2 * section + 1]);
      return `${names[s]},${right.map((count) => [count, 12 - count - (s % 2)])}`;
    });
    const head = `Öğrenci,${sections.map((section) => `${section} Doğru,${section} Yanlış`)}`;
    await expect(read(lines(head, rows))).rejects.toHaveProperty("layout");
  });

  it("of wrong and blank answers beside the total are no marks", async () => {
    const cells = marks.map((own, s) => own.map((mark, q) => (mark > 0 ? 1 : (s + q) % 2 ? 0 : "")));
    const count = (own, cell) => own.filter((each) => each === cell).length;
    const rows = cells.map((own, s) => `${names[s]},${own},${[1, 0, ""].map((cell) => count(own, cell))}`);
    const sheet = await read(lines(`Namn,${range(1, 9).map((q) => `Uppg ${q}`)},Rätt,Fel,Tomt`, rows));
    expect(listed(sheet)).toEqual(cells.map((own) => count(own, 1)));
  });
});

describe("words for right and wrong", () => {
  const RIGHT = marks.map((own) => own.map((mark, q) => mark === maxima[q]));
  const worth = (own) => sum(own, (isRight, q) => isRight * maxima[q]);
  const head = `Naam,${maxima.map((most, q) => `V${q + 1} (${most})`)}`;

  it("earn each question's maximum, and another word is no mark", async () => {
    const rows = RIGHT.map(
      (own, s) => `${names[s]},${own.map((isRight) => (isRight ? "goed" : "fout"))},${worth(own)}`,
    );
    const sheet = await read(lines(`${head},Total`, rows, "Wilg Boom,afwezig"));
    expect(listed(sheet)).toEqual([...RIGHT.map(worth), null]);
  });

  it("are not turned round by a count of errors", async () => {
    const rows = RIGHT.map((own, s) => `S${s},${own.map((isRight) => (isRight ? "✓" : "✗"))},${8 - sum(own)}`);
    expect(listed(await read(lines(`Id,${range(1, 9)},Errors`, rows)))).toEqual(RIGHT.map((own) => sum(own)));
  });

  it("need no total as ticks, and a row of crosses earns 0", async () => {
    const all = [...RIGHT, maxima.map(() => false)];
    const rows = all.map((own, s) => `S${s},${own.map((isRight) => (isRight ? "√" : "×"))}`);
    expect(listed(await read(lines(head, rows)))).toEqual(all.map(worth));
  });
});

it("refuses a table of measurements", async () => {
  const rows = names.map((name, s) => `${name},${Math.sin(s + 1).toFixed(4)},${(0.3 + s / 77).toFixed(4)}`);
  await expect(read(lines("student,ability,se", rows))).rejects.toHaveProperty("layout");
});

it("does not take a grade for one more question where it is headed as each question's mark is", async () => {
  const head = `Élève,${range(1, 9).map((q) => `Ex ${q} Réponse,Ex ${q} Note`)},Total,Note`;
  const rows = marks.map((own, s) => {
    const grade = ((20 * totals[s]) / sum(maxima)).toFixed(1);
    return `${names[s]},${own.map((mark, q) => [1 + ((mark + q) % 4), mark])},${totals[s]},${grade}`;
  });
  expect(listed(await read(lines(head, rows)))).toEqual(totals);
});
