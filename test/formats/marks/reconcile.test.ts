import { sum } from "d3-array";
import { describe, expect, it } from "vitest";
import { LayoutError } from "../../../core/cohort/layout.ts";
import { isInputError } from "../../../core/errors.ts";
import { readMarks } from "../../../formats/marks/read.ts";
import { scrambledSheet } from "./scrambled.ts";
import { MARKS, MAXIMA, NAMES, QUESTIONS, RIGHT, TOTALS, table, typed } from "./six-questions.ts";
import { csv, maxima, read, totals } from "./support.ts";

const listed = ({ students }) => students.map(({ total }) => total);
const each = (cell) => QUESTIONS.map(cell).join();
const long = (head, row) => [head, ...MARKS.flatMap((marks, s) => marks.map((mark, q) => row(mark, s, q)))].join("\n");
const codes = ({ messages }) => messages.map(({ code }) => code);

it.each([
  [[10, 60], 100, 0.95],
  [[6, 12], 100, 0.95],
  [[2, 5], 60, 0.55],
])(
  "reads nonsense headings over %j students by arithmetic, and none wrongly",
  async (size, sheets, share) => {
    const outcomes = { right: 0, refused: 0 };
    for (let seed = 1; seed <= sheets; seed++) {
      const made = scrambledSheet(seed, size);
      const sheet = await read(made.text).catch((error) => {
        if (!isInputError(error)) throw error;
      });
      if (sheet) expect(totals(sheet), `seed ${seed}`).toEqual(made.totals);
      if (made.hasTotal) outcomes[sheet ? "right" : "refused"]++;
    }
    expect(outcomes.right / (outcomes.right + outcomes.refused)).toBeGreaterThanOrEqual(share);
  },
  60_000,
);

describe("an export in any language", () => {
  it.each([
    [
      "a total before the questions, and averages",
      table(
        `Efternamn,E-post,Betyg/10.00,${each((q) => `F ${q + 1} /${MAXIMA[q]}.00`)}`,
        (marks, s) => `${NAMES[s]},s${s}@example.org,${TOTALS[s]},${marks}`,
        "Medel,,5.1,0.7,0.6,1.1,1.6,0.5,0.9",
      ),
    ],
    [
      "a number, a class and a grade",
      table(
        `№,Ученик,Класс,${each((q) => `Задание ${q + 1}`)},Итого,Оценка`,
        (marks, s) => `${s + 1},${NAMES[s]},9А,${marks},${TOTALS[s]},${2 + Math.floor(TOTALS[s] / 3)}`,
      ),
    ],
    [
      "a row of maxima, a grade and no total",
      table(
        `Name,${each((q) => `Aufgabe ${q + 1}`)},Note\nErreichbar,${MAXIMA},`,
        (marks, s) => `${NAMES[s]},${marks},${6 - Math.floor(TOTALS[s] / 2)}`,
      ),
    ],
    [
      "topics for headings, and only a percentage",
      table(
        "Alumno,Edad,Álgebra,Datos,Números,Formas,Azar,Medida,Nota",
        (marks, s) => `${NAMES[s]},${14 + (s % 3)},${marks},${TOTALS[s] * 10}%`,
      ),
    ],
    [
      "an answer, its points and feedback",
      table(
        `Nimi,Yhteensä,${each((q) => `Mikä on ${"abcdef"[q]}?,Pisteet - Mikä on ${"abcdef"[q]}?,Palaute - Mikä on ${"abcdef"[q]}?`)}`,
        (marks, s) => `${NAMES[s]},${TOTALS[s]},${each((q) => `${typed(s, q)},${marks[q]},`)}`,
      ),
    ],
    [
      "a mark and its seconds, with no total",
      table(
        `kod,${each((q) => `z${q + 1}_pkt,z${q + 1}_sek`)}`,
        (marks, s) => `K${s},${each((q) => `${marks[q]},${20 + ((s * 7 + q * 13) % 50)}`)}`,
      ),
    ],
    [
      "marks, then a block of times",
      table(
        `id,${each((q) => `Q${q + 1}`)},${each((q) => `T${q + 1}`)}`,
        (marks, s) => `K${s},${marks},${each((q) => 20 + ((s * 7 + q * 13) % 50))}`,
      ),
    ],
    [
      "subtotals among the questions",
      table(
        "Nome,A1,A2,A3,Parte I,B1,B2,B3,Parte II,Soma",
        (marks, s) =>
          `${NAMES[s]},${marks.slice(0, 3)},${sum(marks.slice(0, 3))},${marks.slice(3)},${sum(marks.slice(3))},${TOTALS[s]}`,
      ),
    ],
    [
      "shares of each maximum",
      table(
        `NUMBER,,${each((q) => q + 1)},\nWEIGHT,,${MAXIMA},10\nStudent ID,Section,${each(() => "STATUS")},total`,
        (marks, s) => `K${s},1,${each((q) => (marks[q] / MAXIMA[q]).toFixed(4))},${TOTALS[s]}`,
      ),
    ],
    [
      "percentages of the maxima above them",
      table(
        `Aluno,Frações,Equações,Ângulos,Juros,Círculo,Acaso\nCotação,${MAXIMA}`,
        (marks, s) => `${NAMES[s]},${each((q) => `${((100 * marks[q]) / MAXIMA[q]).toFixed(2)}%`)}`,
      ),
    ],
    [
      "a column for each option, beside the mark and the time",
      table(
        `Vorname,Testpunkte,${each((q) => ["C1", "C2", "Punkte", "Dauer"].map((word) => `${q + 1}_${word}`))}`,
        (marks, s) =>
          `${NAMES[s]},${TOTALS[s]},${each((q) => `${marks[q] ? "x," : ",x"},${marks[q]},${20 + ((s * 7 + q * 13) % 50)}`)}`,
      ),
    ],
    [
      "a median in every row that is also a code for a missing mark",
      table("Nom,Somme,Médiane,Aa,Bb,Cc,Dd,Ee,Ff", (marks, s) => `${NAMES[s]},${TOTALS[s]},7,${marks}`),
    ],
    [
      "Arabic digits",
      table(`الاسم,${each((q) => `س${q + 1}`)}`, (marks, s) => `${NAMES[s]},${marks.map((mark) => "٠١٢٣"[mark])}`),
    ],
    [
      "statistics under the students",
      table(
        `Nom,${each((q) => `Ex ${q + 1}`)}`,
        (marks, s) => `${NAMES[s]},${marks}`,
        "Moyenne,0.7,0.6,1.1,1.6,0.5,0.9",
        `Meilleur,${MAXIMA}`,
        "Réussite,70%,60%,55%,53%,50%,45%",
        "Somme,7,6,11,16,5,9",
      ),
    ],
    [
      "a row for each answer",
      long(
        "Matrikel,Aufgabe,Erreicht,Möglich,Dauer",
        (mark, s, q) => `${4400 + s * 3},${q + 1},${mark},${MAXIMA[q]},${20 + ((s * 7 + q * 13) % 50)}`,
      ),
    ],
    [
      "marks by the computer and by hand",
      long(
        "Username,Question,Auto Score,Manual Score",
        (mark, s, q) => `K${s},What is ${q}?,${q > 4 ? `,${mark}` : `${mark},`}`,
      ),
    ],
    [
      "those marks in a group for each question",
      table(
        `Username,${each((q) => ["Question", "Possible Points", "Auto Score", "Manual Score"].map((word) => `${word} ${q + 1}`))}`,
        (marks, s) => `K${s},${each((q) => `What is ${q}?,${MAXIMA[q]},${q > 4 ? `,${marks[q]}` : `${marks[q]},`}`)}`,
      ),
    ],
    [
      "classes under one another",
      ["3e A", "3e B"]
        .flatMap((name, block) => [
          "",
          name,
          `Élève,${each((q) => `Ex ${q + 1}`)}`,
          ...MARKS.map((marks, s) => `${NAMES[s]},${marks}`).slice(5 * block, 5 * block + 5),
        ])
        .join("\n"),
    ],
    [
      "a row for each option",
      long(
        "Username,Attempt #,Q #,Answer,Score",
        (mark, s, q) => `K${s},1,${q + 1},Yes,${mark}\nK${s},1,${q + 1},No,${mark}`,
      ),
    ],
    [
      "students across the top",
      [
        `Uppgift,Poäng,${NAMES}`,
        ...QUESTIONS.map((q) => `Uppgift ${q + 1},${MAXIMA[q]},${MARKS.map((marks) => marks[q])}`),
      ].join("\n"),
    ],
  ])("is read with %s", async (_, text) => {
    const sheet = await read(text);
    expect([listed(sheet), sheet.questions.map(({ max }) => max), sheet.issues]).toEqual([TOTALS, MAXIMA, []]);
    expect(await read(text, { layout: JSON.parse(JSON.stringify(sheet.layout)) })).toMatchObject({
      students: sheet.students,
      questions: sheet.questions,
    });
  });

  it("has its attempts ordered by dates in its own language", async () => {
    const text = table(
      `Apellido,Correo,Comenzado,${each((q) => `P. ${q + 1}`)}`,
      (marks, s) => `${NAMES[s]},s${s}@example.org,4 de marzo de 2026 09:0${s},${marks}`,
      `${NAMES[0]},s0@example.org,27 de febrero de 2026 10:00,1,0,0,0,0,0`,
    );
    expect(listed(await read(text))).toEqual([1, ...TOTALS.slice(1)]);
  });

  it("keeps a first student who has full marks", async () => {
    expect(listed(await read("Item 1,Item 2,Item 3\n1,1,1\n0,1,0\n1,0,1"))).toEqual([3, 1, 2]);
  });

  it("keeps the only student of a tier, whose name is unlike the others'", async () => {
    const text = table(
      "Name,Tier,Q1,Q2,Q3,Q4,Q5,Q6",
      (marks, s) => `${NAMES[s]},H,${marks.slice(0, 3)},,,`,
      "Alone,F,,,,2,1,2",
    );
    expect(totals(await read(text)).Alone).toBe(5);
  });

  it("asks whether a last row with one name and full marks is a student's", async () => {
    const text = table("Name,Q1,Q2,Q3,Q4,Q5,Q6", (marks, s) => `${NAMES[s]},${marks}`, `Rowan,${MAXIMA}`);
    await expect(read(text)).rejects.toThrow(/row 12 could be a student/);
  });

  it("has a game's points read as right or wrong", async () => {
    const points = (s) => RIGHT[s].map((right, q) => right * (990 - 17 * s - 9 * q));
    const sheet = await read(
      table(
        `Rank,Player,Total Score,${each((q) => `Q${q + 1}`)}`,
        (_, s) => `${s + 1},${NAMES[s]},${sum(points(s))},${points(s)}`,
      ),
    );
    expect(listed(sheet)).toEqual(RIGHT.map((row) => sum(row)));
  });
});

describe("a refusal names the columns and the choice", () => {
  const numbered = each((q) => `Q${q + 1}`);
  it.each([
    [
      table(`Name,${numbered},Total`, (marks, s) => `${NAMES[s]},${marks},${TOTALS[s] - marks[5]}`),
      /total in H \(Total\) leaves out .* G \(Q6\)/,
    ],
    [
      table(`Name,${numbered},Total`, (marks, s) => `${NAMES[s]},${marks},${TOTALS[s] + 2 * marks[0] + marks[2]}`),
      /H \(Total\) is not the sum of B \(Q1\)/,
    ],
    [
      table(
        `Nom,Note/6,${each((q) => `Réponse ${q + 1}`)}`,
        (_, s) => `${NAMES[s]},${sum(RIGHT[s])},${each((q) => typed(s, q))}`,
      ),
      /answers, not marks, and B \(Note\/6\)/,
    ],
    [
      table(
        `Nom,Note/10,${each((q) => `Réponse ${q + 1}`)}`,
        (_, s) => `${NAMES[s]},${TOTALS[s]},${each((q) => `parce que ${s + q}`)}`,
      ),
      /answers, not marks/,
    ],
    [
      table("Nom,Aa,Bb,Cc,Dd,Ee,Ff,Lecture", (marks, s) => `${NAMES[s]},${marks},${90 + ((s * 7) % 30)}`),
      /H \(Lecture\) are unlike/,
    ],
    [
      table(
        `id,${each((q) => `${q + 1} eins,${q + 1} zwei`)}`,
        (marks, s) => `K${s},${each((q) => `${marks[q]},${(s + q) % 3}`)}`,
      ),
      /could be in any of B \(1 eins\) and C \(1 zwei\)/,
    ],
    [
      table("Jugador,Bien,Mal", (_, s) => `${NAMES[s]},${sum(RIGHT[s])},${6 - sum(RIGHT[s])}`),
      /B \(Bien\) and C \(Mal\) are unlike/,
    ],
    [
      table(
        `Nom,${each((q) => `Ex ${q + 1}`)}\nErreichbare Punkte,${MAXIMA.map((most) => most + 2)}`,
        (marks, s) => `${NAMES[s]},${marks}`,
      ),
      /row 2 could be a student's, or the maxima/,
    ],
    ["Nom,Aa,Bb,Cc,Dd\nAsh Tree,1,0,2,1\nElm Tree,0,1,1,2\nFir Tree,2,0,0,0", /B \(Aa\), C \(Bb\)/],
  ])("in case %#", async (text, message) => {
    await expect(read(text)).rejects.toThrow(message);
    await expect(read(text)).rejects.toBeInstanceOf(LayoutError);
  });

  it("says what a file of statements is", async () => {
    await expect(read('{"actor": {"name": "a"}, "verb": {}}')).rejects.toThrow(/xAPI/);
    await expect(read("student,item,action,time\na,Q1,enter,0\na,Q1,leave,4")).rejects.toThrow(/a log of actions/);
  });
});

describe("a column outside the pattern", () => {
  it("is asked about where it ends the paper with a maximum like a question's", async () => {
    const text = table(
      `Nom,${each((q) => `Ex ${q + 1}`)},Soin\nBarème,${MAXIMA},1`,
      (marks, s) => `${NAMES[s]},${marks},${s % 2}`,
    );
    await expect(read(text)).rejects.toThrow(/H \(Soin\)/);
  });

  const head = `Name,${each((q) => `Q${q + 1}`)},Homework 1`;
  it("is left out, with a note, unless the total includes it", async () => {
    const alone = await read(table(`${head}\nMax,${MAXIMA},20`, (marks, s) => `${NAMES[s]},${marks},${s}`));
    expect(listed(alone)).toEqual(TOTALS);
    expect(alone.notes.join()).toMatch(/Left out of the totals.*H \(Homework 1\)/);
    const counted = await read(table(`${head},Total`, (marks, s) => `${NAMES[s]},${marks},${s},${TOTALS[s] + s}`));
    expect(listed(counted)).toEqual(TOTALS.map((total, s) => total + s));
  });
});

describe("a layout", () => {
  const head = `Name,${each((q) => `Q${q + 1}`)},Total`;
  const rowOf = (marks, s) => `${NAMES[s]},${marks},${TOTALS[s]}`;
  const average = "Average,0.7,0.6,1.1,1.6,0.5,0.9,5.4";

  it("says what was read, and holds no student", async () => {
    const { layout, notes } = await read(table(head, rowOf, average));
    expect(notes).toContain(
      "Read 10 students (column A) and 6 questions (columns B to G), out of 10. The marks add up to the total in column H for 10 of 10 students.",
    );
    expect(layout.sheets[0].tables[0].rows).toEqual([
      { at: "1", role: "headings" },
      { at: "12", role: "summary" },
    ]);
    expect(NAMES.filter((name) => JSON.stringify(layout).includes(name))).toEqual([]);
  });

  it("comes with a refusal, and is obeyed once corrected", async () => {
    const text = table(head, (marks, s) => `${NAMES[s]},${marks},${TOTALS[s] - marks[5]}`);
    const { layout } = await read(text).catch((error) => error);
    const { columns } = layout.sheets[0].tables[0];
    expect(codes(await read(text, { layout }))).toContain("table-read");
    columns[6].role = "ignore";
    Object.assign(columns[1], { question: "Starter", max: 4, topic: "Ratio" });
    const sheet = await read(text, { layout });
    expect(maxima(sheet)).toBe("Starter/4 Q2/1 Q3/2 Q4/3 Q5/1");
    expect([listed(sheet), sheet.issues]).toEqual([TOTALS.map((total, s) => total - MARKS[s][5]), []]);
  });

  it("fits a longer export without losing the student who stands where the average did", async () => {
    const { layout } = await read(table(head, rowOf, average));
    expect(listed(await read(table(head, rowOf, "Late Entry,1,0,0,0,0,0,1", average), { layout }))).toEqual([
      ...TOTALS,
      1,
    ]);
  });

  it("leaves a row out of the file that it was made for, and of no other of the same length", async () => {
    const text = table(head, rowOf);
    const { layout } = await read(text);
    layout.sheets[0].tables[0].rows.push({ at: "2", role: "ignore" }, { at: "5", role: "summary" });
    expect((await read(text, { layout })).students).toHaveLength(8);
    expect((await read(text, { layout, cells: { B3: "0" } })).students).toHaveLength(8);
    const other = await read(text.replaceAll("Tree", "Wood"), { layout });
    expect([listed(other), codes(other)[0]]).toEqual([TOTALS, "layout-rows-restored"]);
  });

  const rows = MARKS.map(rowOf);
  it.each([
    ["no row of maxima", [`Mock\n${head}`, ...rows], /row 3 describe the questions/],
    ["no title", [head, `Max,${MAXIMA}`, ...rows], /layout does not fit/],
    ["another question", [`Mock\n${head},Q7\nMax,${MAXIMA}`, ...rows.map((row) => `${row},1`)], /nothing of I \(Q7\)/],
  ])("is refused for a file with %s", async (_, lines, message) => {
    const { layout } = await read(table(`Mock\n${head}\nMax,${MAXIMA}`, rowOf));
    await expect(read(lines.join("\n"), { layout })).rejects.toThrow(message);
  });

  it("follows classes that have other names and sizes in another file", async () => {
    const blocks = (names, size) => [names[0], head, ...rows.slice(0, size), "", names[1], head, ...rows.slice(size)];
    const { layout } = await read(blocks(["9A", "9B"], 5).join("\n"));
    const { students } = await read(blocks(["9C", "9D"], 7).join("\n"), { layout });
    expect(students.map(({ group }) => group)).toEqual([...Array(7).fill("9C"), ...Array(3).fill("9D")]);
  });

  it("is refused for files of which it would read only some", async () => {
    const classes = ["9A", "9B", "9C"].map((name, at) =>
      csv([head, ...rows.slice(3 * at, 3 * at + 3)].join("\n"), `${name}.csv`),
    );
    const { layout } = await readMarks(classes.slice(0, 2));
    await expect(readMarks(classes, { layout })).rejects.toThrow(/9C.csv holds marks/);
  });

  it.each([
    [{ sheets: "Marks" }, /option sheets is not valid/],
    [{ blanks: "none" }, /option blanks/],
    [{ cells: { B2: 1 } }, /option cells.B2/],
    [{ layout: "layout.json" }, /layout/],
  ])("or an option of the wrong type is named: %j", async (options, message) => {
    const error = await read(table(head, rowOf), options).catch((thrown) => thrown);
    expect([isInputError(error), error.message]).toEqual([true, expect.stringMatching(message)]);
  });

  it("is refused for another kind of sheet, with a wrong field, or from a later release", async () => {
    const text = table(head, rowOf);
    const { layout } = await read(text);
    await expect(read(text.replace("Q3", "Effort"), { layout })).rejects.toThrow(
      /column D as "Q3", but it is headed "Effort"/,
    );
    await expect(read(text, { layout: { ...layout, version: 2 } })).rejects.toThrow(/Upgrade workings/);
    layout.sheets[0].tables[0].columns[2].role = "marks";
    await expect(read(text, { layout })).rejects.toThrow(/sheets\[0\].tables\[0\].columns\[2\].role/);
  });
});

it("takes the group from the column that the user names, though it looks like marks", async () => {
  const text = table("id,ab,cd,ef,gh,ij,kl,arm", (marks, s) => `K${s},${marks},${s % 2}`);
  const sheet = await read(text, { groupColumn: "arm" });
  expect([listed(sheet), sheet.students[1].group]).toEqual([TOTALS, "1"]);
});
