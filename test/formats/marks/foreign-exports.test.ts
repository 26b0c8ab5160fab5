import { range, sum } from "d3-array";
import { describe, expect, it } from "vitest";
import { readMarks } from "../../../formats/marks/read.ts";
import { chosen, KEY, MARKS, MAXIMA, QUESTIONS, RIGHT, TOTALS, table, typed } from "./six-questions.ts";
import { csv, read, totals, workbook } from "./support.ts";

const NAMES = "Ana Abad,Ivo Bosch,Eva Cruz,Luz Diaz,Teo Egea,Pau Font,Noa Gil,Leo Haro,Mar Izco,Ona Jara".split(",");
const COUNTS = RIGHT.map((own) => sum(own));
const WEIGHTED = RIGHT.map((own) => sum(own, (right, q) => right * MAXIMA[q]));
const each = (cell) => QUESTIONS.map(cell).join();
const numbered = each((q) => `A${q + 1}`);
const listed = async (text, options?) => (await read(text, options)).students.map(({ total }) => total);
const reason = (code) => ({ reason: { code } });

describe("headings", () => {
  it.each(["(0-#)", "(max. # P.)", "(sur #)", "/ # p"])("state a maximum as %s", async (form) => {
    const head = `Nom,${each((q) => `Ex ${q + 1} ${form.replace("#", String(MAXIMA[q] + 1))}`)}`;
    const { questions } = await read(table(head, (own, s) => `${NAMES[s]},${own}`));
    expect(questions.map(({ max }) => max - 1)).toEqual(MAXIMA);
  });

  it("run on from P9 to P10", async () => {
    const text = table(`Alumno,${range(12).map((q) => `P${q + 1}`)}`, (own, s) => `${NAMES[s]},${own},${own}`);
    expect(await listed(text)).toEqual(TOTALS.map((total) => 2 * total));
  });

  it("may be 1.1, 1.2 and 2.1", async () => {
    expect(await listed(table("Nome,1.1,1.2,1.3,2.1,2.2,3", (own, s) => `${NAMES[s]},${own}`))).toEqual(TOTALS);
  });

  it("are not a student's row that holds a word for a student", async () => {
    const sent = table(`Canal,Alumno,${numbered}`, (own, s) => `email,${NAMES[s]},${own}`);
    const sid = table(`Leerling,${numbered}`, (own, s) => `${s === 4 ? "Sid" : NAMES[s].slice(0, 3)},${own}`);
    for (const text of [sent, sid]) expect(await listed(text)).toEqual(TOTALS);
  });

  it.each([
    ["columns-unlike", `Nom,T1,T2,${each((q) => `Q${q + 1}`)}`, (own, s) => `${9 + (s % 4)},${14 - (s % 3)},${own}`],
    [
      "marks-ambiguous",
      `Nom,${each((q) => `Punkte ${q + 1},Versuche ${q + 1}`)}`,
      (own, s) => each((q) => `${own[q]},${1 + ((s + q) % 3)}`),
    ],
  ])("that are numbered as something else are asked about: %s", (code, head, row) =>
    expect(read(table(head, (own, s) => `${NAMES[s]},${row(own, s)}`))).rejects.toMatchObject(reason(code)),
  );
});

describe("a sheet is read", () => {
  const plain = (own, s) => `${NAMES[s]},${own},${TOTALS[s]}`;
  const bare = `Nombre,${each((q) => q + 1)},Suma`;

  it.each([
    ["under its teacher's details", table(`Teacher,Mr Ash,Class,10A,Students,10\n\n${bare}`, plain)],
    ["with levels above the maxima", table(`${bare}\nAFB,1,2,1,3,2,2,\nBE,${MAXIMA},10`, plain)],
    ["with classes named in it", table(bare, (own, s) => `${s % 5 ? "" : `Classe ${s + 1}e A\n`}${plain(own, s)}`)],
    [
      "with parts whose titles take turns",
      table(
        `Name,${each((q) => `${1 + (q >> 1)}.${1 + (q % 2)}: Part ${"ab"[q % 2]} (${MAXIMA[q]}.0 pts)`)}`,
        (own, s) => `${NAMES[s]},${own}`,
      ),
    ],
  ])("%s", async (_, text) => expect(await listed(text)).toEqual(TOTALS));

  it("with wordings that hold a fraction, a percentage or a total", async () => {
    const head = "Name,Simplify 6/8,What is 15% of 80?,What is the total cost?,Expand,Factorise,Solve,Total";
    expect((await read(table(head, plain))).questions.map(({ max }) => max)).toEqual(MAXIMA);
  });

  it("unless its total takes off a penalty", () => {
    const row = (own, s) => `${NAMES[s]},${own},${Number(s % 3 === 0)},${TOTALS[s] - Number(s % 3 === 0)}`;
    return expect(read(table(`Alumno,${numbered},Faltas,Nota`, row))).rejects.toMatchObject(reason("total-by-rule"));
  });
});

describe("a first row with the best marks", () => {
  const under = (label) => table(`Nombre,${numbered}\n${label},${MAXIMA}`, (own, s) => `${NAMES[s]},${own}`);

  it("is not the maxima for being Max's", async () => {
    const sheet = await read(under("Max Aaron")).catch(() => undefined);
    expect(sheet?.students.length ?? 11).toBe(11);
  });

  it("is not taken for a student's out of alphabetical order", async () => {
    await expect(read(under("Soru Puanı"))).rejects.toMatchObject(reason("rows-ambiguous"));
    expect(await listed(under("Skor Maksimal"))).toEqual(TOTALS);
  });
});

describe("options", () => {
  const options = (s) => each((q) => chosen(s, q));
  const inNumbers = (text) => text.replace(/\b[A-D]\b/g, (letter) => String("ABCD".indexOf(letter) + 1));

  it("go by a key that only the total vouches for", async () => {
    const head = `Adı Soyadı,${numbered},Doğru\nCevap Anahtarı,${KEY},`;
    expect(await listed(table(head, (_, s) => `${NAMES[s]},${options(s)},${COUNTS[s]}`))).toEqual(COUNTS);
  });

  it("are worth what the row under the key says", async () => {
    const head = `氏名,${numbered},得点\n正解,${KEY},\n配点,${MAXIMA},10`;
    const text = table(head, (_, s) => `${NAMES[s]},${options(s)},${WEIGHTED[s]}`);
    for (const sheet of [text, inNumbers(text)]) expect(await listed(sheet)).toEqual(WEIGHTED);
  });

  it("count once where the sheet marks them too", async () => {
    const head = `Name,${numbered},${numbered},Total\nKey,${KEY}`;
    expect(await listed(table(head, (_, s) => `${NAMES[s]},${options(s)},${RIGHT[s]},${COUNTS[s]}`))).toEqual(COUNTS);
  });

  const responses = (grade, answer) =>
    table(
      `Nom,Note/10,${each((q) => `Réponse ${q + 1},Réponse correcte ${q + 1}`)}`,
      (_, s) => `${NAMES[s]},${grade[s]},${each((q) => answer(s, q))}`,
    );

  it("are refused where the file's grade weights them", () =>
    expect(read(responses(WEIGHTED, (s, q) => `${chosen(s, q)},${KEY[q]}`))).rejects.toMatchObject(
      reason("total-contradicts"),
    ));

  it("may be fractions, or all wrong", async () => {
    const special = (s) => [`${RIGHT[s][0] ? 3 : 1}/4,3/4`, `${s % 2 ? "Quito" : "Cusco"},Lima`];
    const grades = RIGHT.map((own) => sum(own) - own[1]);
    const sheet = await read(responses(grades, (s, q) => special(s)[q] ?? `${chosen(s, q)},${KEY[q]}`));
    expect(sheet.students.map(({ total, outOf }) => [total, outOf])).toEqual(grades.map((grade) => [grade, 6]));
  });

  it("are not read as marks, in a small class or in a row for each answer", async () => {
    const few = [`Alumno,${numbered}`, ...range(5).map((s) => `${NAMES[s]},${options(s)}`)].join("\n");
    await expect(read(inNumbers(few))).rejects.toMatchObject(reason("options-or-marks"));
    const long = table("alumno,pregunta,respuesta", (_, s) =>
      QUESTIONS.map((q) => `s${s},P${q + 1},${chosen(s, q)}`).join("\n"),
    );
    await expect(read(inNumbers(long))).rejects.toMatchObject(reason("marks-unlikely"));
  });
});

it.each([
  ["O", "X"],
  ["○", "×"],
  ["richtig", "falsch"],
  ["+", "-"],
])("reads %s and %s as the total counts them", async (right, wrong) => {
  const row = (_, s) => `${NAMES[s]},${each((q) => (RIGHT[s][q] ? right : wrong))},${COUNTS[s]}`;
  const text = table(`이름,${numbered},Total`, row);
  expect(await listed(text)).toEqual(COUNTS);
  expect(await listed(text, { layout: (await read(text)).layout })).toEqual(COUNTS);
});

describe("papers", () => {
  const paper = (name, head, who, order = range(10)) =>
    csv(
      [
        `${head},${numbered}`,
        ...order.map((s, row) => `${who(s, row)},${name === "P1.csv" ? MARKS[s] : MARKS[s].toReversed()}`),
      ].join("\n"),
      name,
    );
  const doubled = (key) => Object.fromEntries(TOTALS.map((total, s) => [key(s), 2 * total]));
  const id = (s) => 52000 + 7 * s;

  it.each([
    ["ID,Alumno", (s, row) => `${row + 1},${NAMES[s]}`],
    ["ID,Start time,Email,Name,Who are you?", (s, row) => `${row + 1},2026-03-09 10:0${row},anonymous,,${NAMES[s]}`],
  ])("are not joined by a count of the rows: %s", async (head, who) => {
    const sheet = await readMarks([paper("P1.csv", head, who), paper("P2.csv", head, who, range(10).reverse())]);
    const byName = sheet.students.map(({ student, name = student, total }) => [name, total]);
    expect(Object.fromEntries(byName)).toEqual(doubled((s) => NAMES[s]));
  });

  it("are joined by the number beside each name, and refused with nothing to go by", async () => {
    const second = paper("P2.csv", "Matricule", id);
    const first = paper("P1.csv", "Matricule,Élève", (s) => `${id(s)},${NAMES[s]}`);
    expect(totals(await readMarks([first, second]))).toEqual(doubled(id));
    const named = paper("P1.csv", "Élève", (s) => NAMES[s]);
    await expect(readMarks([named, second])).rejects.toMatchObject(reason("papers-unjoinable"));
  });
});

it("does not take each question's maximum for its marks, where a typed answer is their sum", async () => {
  const head = `Nom,${each((q) => `Réponse ${q + 1},Maximum ${q + 1},Obtenu ${q + 1}`)}`;
  const row = (own, s) =>
    `${NAMES[s]},${each((q) => `${q ? typed(s, q) : s > 1 ? 10 : s + 20},${MAXIMA[q]},${own[q]}`)}`;
  expect(await listed(table(head, row))).toEqual(TOTALS);
});

it("reads students across the top who share a surname", async () => {
  const names = NAMES.map((name, s) => (s % 2 ? name : name.replace(/ .*/, " Kim")));
  const rows = QUESTIONS.map((q) => `${q + 1},${MAXIMA[q]},${MARKS.map((own) => own[q])}`);
  expect(await listed([`Uppgift,Max,${names}`, ...rows].join("\n"))).toEqual(TOTALS);
});

it("reads only the summary of Kahoot's report", async () => {
  const points = (s, q) => RIGHT[s][q] * (600 + 13 * s + q);
  const book = await workbook({
    "Kahoot! Summary": [
      ["Player", ...QUESTIONS.map((q) => `Q${q + 1}`)],
      ...NAMES.map((name, s) => [name, ...QUESTIONS.map((q) => points(s, q))]),
    ],
    "1 Quiz": [
      ["Answer options", "5", "6", "7"],
      ["Number of answers received", 3, 2, 5],
      ...NAMES.map((name) => [name, 1, 0, 9]),
    ],
  });
  expect(Object.values(totals(await readMarks([book])))).toEqual(COUNTS);
});
