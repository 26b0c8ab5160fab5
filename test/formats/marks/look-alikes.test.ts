/** Rows and columns that look like students or questions and are not, and some that look otherwise and are. */
import { range, sum } from "d3-array";
import { describe, expect, it } from "vitest";
import { readMarks } from "../../../formats/marks/read.ts";
import { scrambledSheet } from "./scrambled.ts";
import { chosen, KEY, MARKS, MAXIMA, NAMES, QUESTIONS, RIGHT, TOTALS, table, typed } from "./six-questions.ts";
import { csv, maxima, read, totals } from "./support.ts";

const listed = ({ students }) => students.map(({ total }) => total);
const codes = ({ messages }) => messages.map(({ code }) => code);
const each = (cell) => QUESTIONS.map(cell).join();
const NUMBERED = each((q) => `Q${q + 1}`);
const TOPICS = "Brüche,Terme,Winkel,Zinsen,Kreis,Zufall";
const CORRECT = RIGHT.map((row) => sum(row));
const halves = (marks) => [sum(marks.slice(0, 3)), sum(marks.slice(3))];

describe("a column that is worked out from the marks", () => {
  const twice = (row) => [...MARKS, ...MARKS].map((marks, s) => `P${s} Tree,${marks},${row(marks)}`).join("\n");

  it.each([
    ["a weighted total", "", (marks) => halves(marks)[0] + 2 * halves(marks)[1]],
    ["a weighted total with a maximum", `Max,${MAXIMA},16\n`, (marks) => halves(marks)[0] + 2 * halves(marks)[1]],
    ["a weighted mean", "", (marks) => (0.3 * halves(marks)[0] + 0.7 * halves(marks)[1]).toFixed(1)],
    ["the marks lost", "", (marks) => 10 - sum(marks)],
  ])("is no question: %s", async (_, head, cell) => {
    const sheet = await read(`Name,${TOPICS},Endwert\n${head}${twice(cell)}`);
    expect(listed(sheet)).toEqual([...TOTALS, ...TOTALS]);
    expect(codes(sheet)).toContain("total-weighted");
  });

  it("is no question where a percentage of it stands beside it", async () => {
    const weighted = (marks) => halves(marks)[0] + 2 * halves(marks)[1];
    const body = twice((marks) => [weighted(marks), Math.round(weighted(marks) / 0.16)]);
    expect(listed(await read(`Name,${TOPICS},Endwert,Anteil\nMax,${MAXIMA},16,100\n${body}`))).toEqual([
      ...TOTALS,
      ...TOTALS,
    ]);
  });

  it("is asked about among counts of right, wrong and unanswered", async () => {
    const row = (_, s) => `${NAMES[s]},${TOTALS[s]},${12 - TOTALS[s] - (s % 3)},${s % 3}`;
    await expect(read(table("Name,Richtig,Falsch,Offen", row))).rejects.toThrow(/unlike the other marks/);
  });

  it("is the grade of a quiz of one question", async () => {
    const sheet = await read(
      table('Nazwisko,"Ocena/10,00","P. 1 /10,00"', (_, s) => `${NAMES[s]},${TOTALS[s]},${TOTALS[s]}`),
    );
    expect(listed(sheet)).toEqual(TOTALS);
  });

  it("is asked about where there are too few students to find its weights", async () => {
    const rows = MARKS.slice(0, 6).map((marks, s) => `${NAMES[s]},${marks},${halves(marks)[0] + 2 * halves(marks)[1]}`);
    await expect(read([`Name,${TOPICS},Endwert`, ...rows].join("\n"))).rejects.toThrow(/H \(Endwert\)/);
  });

  it.each([
    ["1,2,3,P1,1,2,3,P2,Overall", (marks) => `,${sum(marks)}`],
    ["T1,T2,T3,Osa 1,T4,T5,T6,Osa 2,Luokka,Ikä", () => ",9,15"],
  ])("is a subtotal in %s", async (head, rest) => {
    const row = (marks, s) =>
      `${NAMES[s]},${marks.slice(0, 3)},${halves(marks)[0]},${marks.slice(3)},${halves(marks)[1]}${rest(marks)}`;
    expect(listed(await read(table(`Name,${head}`, row)))).toEqual(TOTALS);
  });

  it("is the total where each student has a row for it among their answers", async () => {
    const rows = MARKS.flatMap((marks, s) => [
      ...marks.map((mark, q) => `${NAMES[s]},Q${q + 1},${mark}`),
      `${NAMES[s]},Gesamt,${TOTALS[s]}`,
    ]);
    const sheet = await read(["student,question,mark", ...rows].join("\n"));
    expect(listed(sheet)).toEqual(TOTALS);
    expect(sheet.notes.join()).toContain("for 10 of 10 students");
  });
});

describe("options", () => {
  const answers = (s) => each((q) => chosen(s, q));

  it("keeps a first student who never chose A", async () => {
    const sheet = await read(
      table(`Name,${NUMBERED}\nKey,${KEY}\nRowan Tree,B,C,D,C,D,B`, (_, s) => `${NAMES[s]},${answers(s)}`),
    );
    expect(listed(sheet)).toEqual([4, ...CORRECT]);
  });

  it("does not take a student with one name for the key", async () => {
    const text = table(`Name,${NUMBERED}\nRowan,C,C,C,D,D,D`, (_, s) => `${NAMES[s]},${answers(s)}`);
    await expect(read(text)).rejects.toThrow(/there is no key|row 2 could be a student/);
  });

  it.each([[["FALSE", "TRUE"]], [[0, 1]]])("marks %s by their key", async (words) => {
    const row = (_, s) => `${NAMES[s]},${each((q) => words[RIGHT[s][q] ? q % 2 : 1 - (q % 2)])}`;
    expect(listed(await read(table(`Name,${NUMBERED}\nKey,${each((q) => words[q % 2])}`, row)))).toEqual(CORRECT);
  });

  it("refuses a key that the scanner's own score contradicts, whatever that is called", async () => {
    const head = `Alumno,${NUMBERED},Aciertos\nKey,${KEY.with(1, "C")}`;
    await expect(read(table(head, (_, s) => `${NAMES[s]},${answers(s)},${CORRECT[s]}`))).rejects.toThrow(
      /H \(Aciertos\)/,
    );
  });

  const shifted = (letters) => letters.replace(/[A-D]/g, (letter) => "BCDA"["ABCD".indexOf(letter)]);
  it.each(["Key", "Clave"])("marks each version by its own %s", async (label) => {
    const head = `Name,Version,${NUMBERED}\n${label},1,${KEY}\n${label},2,${shifted(KEY.join())}`;
    const text = table(head, (_, s) => `${NAMES[s]},${1 + (s % 2)},${s % 2 ? shifted(answers(s)) : answers(s)}`);
    const sheet = await read(text);
    expect(listed(sheet)).toEqual(CORRECT);
    expect(listed(await read(text, { layout: sheet.layout }))).toEqual(CORRECT);
  });

  it("refuses two keys where nothing says which is whose", async () => {
    const text = table(
      `Name,${NUMBERED}\nKey,${KEY}\nKey,${shifted(KEY.join())}`,
      (_, s) => `${NAMES[s]},${answers(s)}`,
    );
    await expect(read(text)).rejects.toThrow(/rows 2 and 3 are different keys/);
  });

  it.each([
    [1, -0.25],
    [4, -1],
  ])("keeps negative marking of %d and %d that only the total shows", async (right, wrong) => {
    const net = CORRECT.map((count) => right * count + wrong * (6 - count));
    const sheet = await read(
      table(`Name,${NUMBERED},Right,Net\nKey,${KEY}`, (_, s) => `${NAMES[s]},${answers(s)},${CORRECT[s]},${net[s]}`),
    );
    expect(listed(sheet)).toEqual(net);
    expect(sheet.questions[0]).toMatchObject({ max: right, min: wrong });
  });
});

describe("an export", () => {
  it("has no question for a form's field that earns no points", async () => {
    const head = ["Klasse", ...QUESTIONS.map((q) => `Was ist ${"xyzuvw"[q]}?`)].map(
      (text) => `${text},Punkte – ${text},Feedback – ${text}`,
    );
    const row = (marks, s) => `${NAMES[s]},${TOTALS[s]},9a,,,${marks.map((mark, q) => `${typed(s, q)},${mark},`)}`;
    const sheet = await read(table(`Name,Gesamtpunktzahl,${head}`, row));
    expect(sheet.questions.map(({ max }) => max)).toEqual(MAXIMA);
  });

  it.each([
    [(q) => `A${q + 1} (5 P.)`, [5, 5, 5, 5, 5, 5]],
    [(q) => `第${q + 1}题（5分）`, [5, 5, 5, 5, 5, 5]],
    [(q) => `Q${q + 1} (5 min)`, MAXIMA],
  ])("takes maxima from headings in any language, and not times: %#", async (heading, expected) => {
    const sheet = await read(table(`Name,${each(heading)}`, (marks, s) => `${NAMES[s]},${marks}`));
    expect(sheet.questions.map(({ max }) => max)).toEqual(expected);
  });

  it("takes maxima from Blackboard's headings", async () => {
    const head = TOPICS.split(",").map((topic, q) => `${topic} [Total Pts: 5 Score] |13${q}7`);
    const sheet = await read(table(`Username,${head}`, (marks, s) => `u${s},${marks}`));
    expect(maxima(sheet)).toBe(`${TOPICS.replaceAll(",", "/5 ")}/5`);
  });

  it.each([
    [
      "leerling,vraag,actie,tijd",
      (s, q, step) => `${NAMES[s]},${q + 1},${["open", "kies", "sluit"][step]},${20 * q + 5 * step}`,
    ],
    [
      "user_id,problem_id,event,seconds",
      (s, q, step) => `u${s},p${q},${["open", "try", "end"][step]},${20 * q + step * s}`,
    ],
  ])("is refused if it is a log of actions: %s", async (head, row) => {
    const rows = range(10).flatMap((s) => QUESTIONS.flatMap((q) => range(3).map((step) => row(s, q, step))));
    await expect(read([head, ...rows].join("\n"))).rejects.toThrow(/log of actions/);
  });
});

describe("what a column holds", () => {
  it.each([
    ["Total", (mark, q) => MAXIMA[q] - mark],
    ["Erreicht", (mark, q) => mark - MAXIMA[q]],
  ])("is asked about where %s is what is left after the marks lost", async (heading, cell) => {
    const text = table(`Name,${NUMBERED},${heading}`, (marks, s) => `${NAMES[s]},${marks.map(cell)},${TOTALS[s]}`);
    await expect(read(text)).rejects.toThrow(/seem to be marks lost/);
  });

  it("is full marks where it is a tick", async () => {
    const row = (marks, s) => `${NAMES[s]},${marks.map((mark, q) => (RIGHT[s][q] ? "✓" : mark))}`;
    expect(listed(await read(table(`Name,${NUMBERED}\nMax,${MAXIMA}`, row)))).toEqual(TOTALS);
  });

  it("is asked about where the row of topics starts only after it", async () => {
    const text = table(`Name,Spelling,${TOPICS}\nTopic,,${TOPICS}`, (marks, s) => `${NAMES[s]},${s % 3},${marks}`);
    await expect(read(text)).rejects.toThrow(/B \(Spelling\) are unlike/);
  });

  it("is asked about where nothing vouches for it, and it does not rise with the rest", async () => {
    const text = table(`Name,Fehltage,${TOPICS}`, (marks, s) => `${NAMES[s]},${s % 3},${marks}`);
    await expect(read(text)).rejects.toThrow(/B \(Fehltage\) are unlike/);
    expect(listed(await read(table(`Name,${TOPICS}`, (marks, s) => `${NAMES[s]},${marks}`)))).toEqual(TOTALS);
  });

  it("is asked about where it only adds a word to a question's heading, unless a total settles it", async () => {
    const row = (marks, s) => `${NAMES[s]},${marks},${s % 4 ? "" : 1}`;
    await expect(read(table(`Name,${NUMBERED},Q3 remark`, row))).rejects.toThrow(/H \(Q3 remark\)/);
    const proved = table(`Name,${NUMBERED},Q3 remark,Summe`, (marks, s) => `${row(marks, s)},${TOTALS[s]}`);
    expect(listed(await read(proved))).toEqual(TOTALS);
  });

  it.each([
    [(mark, q) => (mark === MAXIMA[q] ? "" : mark), (marks) => sum(marks), /counts an empty cell as full marks/],
    [(_, q, marks) => sum(marks.slice(0, q + 1)), (marks) => sum(marks), /running total/],
    [(mark) => mark, (marks) => sum(marks.toSorted((a, b) => b - a).slice(0, 4)), /best 4 questions/],
  ])("is asked about where the total follows another rule: %#", async (cell, total, message) => {
    const row = (marks, s) => `${NAMES[s]},${marks.map(cell)},${total(marks)}`;
    await expect(read(table(`Nome,${NUMBERED},Punteggio`, row))).rejects.toThrow(message);
  });

  it("is asked about where a column follows the sum more closely than another test could", async () => {
    const row = (marks, s) => `${NAMES[s]},${marks.map((mark) => 5 * mark)},${5 * TOTALS[s] + ((s * 3) % 4) - 1}`;
    await expect(read(table(`Nome,${NUMBERED},Punteggio`, row))).rejects.toThrow(/H \(Punteggio\) is not the sum/);
  });
});

describe("rows", () => {
  const columnsOf = (cell) => each((q) => cell(MARKS.map((marks) => marks[q])));

  it("are not students where they lack the numbers that students have", async () => {
    const text = table(
      `組,番号,氏名,${each((q) => `問${q + 1}`)},合計\n,,配点,${MAXIMA},10`,
      (marks, s) => `${1 + (s % 2)},${1 + (s >> 1)},山田${"一二三四五六七八九十"[s]}郎,${marks},${TOTALS[s]}`,
      `,,平均,${columnsOf((marks) => sum(marks) / 10)}`,
      `,,最高,${MAXIMA}`,
      `,,最低,${each(() => 0)}`,
    );
    expect(listed(await read(text))).toEqual(TOTALS);
  });

  it("are not students where they weight the questions", async () => {
    const head = `Name,${NUMBERED},Class\nMax,${MAXIMA}\nGewicht,1,1,1,2,2,2`;
    expect(listed(await read(table(head, (marks, s) => `${NAMES[s]},${marks},9A`)))).toEqual(TOTALS);
  });

  it("give the maxima though one is not a number", async () => {
    const text = table(`Name,${NUMBERED}\nMax,${MAXIMA.with(0, "?")}`, (marks, s) => `${NAMES[s]},${marks}`);
    expect(listed(await read(text))).toEqual(TOTALS);
  });

  it("give the maxima though one of only four is an error", async () => {
    const text = table("Name,Q1,Q2,Q3,Q4\nMax,1,#REF!,2,3", (marks, s) => `${NAMES[s]},${marks.slice(0, 4)}`);
    expect((await read(text)).students).toHaveLength(10);
  });

  it("give the maxima under a label like an id", async () => {
    const rows = MARKS.slice(0, 6).map((marks, s) => `S1${s},${marks}`);
    expect(listed(await read([`Code,${NUMBERED}`, `M00,${MAXIMA}`, ...rows].join("\n")))).toEqual(TOTALS.slice(0, 6));
  });

  it.each([
    ["maxima labelled with a number like the ids", 2773],
    ["a total and a grade that is 1 more", 4675],
    ["a first student with the best marks and a letter grade", 3387],
    ["an average among the students", 51488],
    ["a grade that is the sum of some questions on most rows", 53670],
  ])("tell apart %s", async (_, seed) => {
    const made = scrambledSheet(seed);
    expect(totals(await read(made.text))).toEqual(made.totals);
  });

  it.each([
    ["a near fit that hides the exact total", 901468, [6, 12], true],
    ["answers of 1 and 2 beside retakes", 900530, [2, 5], true],
    ["a percentage that is the marks and a grade", 901419, [2, 5], false],
    ["codes for headings that seem to repeat", 8400135, [2, 5], false],
    ["a question that is headed like a target", 8400654, [6, 12], true],
    ["maxima that leave out a percentage and a grade", 9500930, [2, 5], true],
    ["maxima that leave out the answers", 9501662, [2, 5], true],
    ["a grade that is the sum of all but two questions", 11000319, [6, 12], false],
    ["a percentage that is the sum of all but three questions", 138, [2, 5], false],
    ["a letter grade before the names", 20367, [6, 12], true],
    ["students under an average", 950011, [2, 5], true],
    ["a student with the mean marks under an average", 901155, [2, 5], true],
  ])("do not mislead in a small class: %s", async (_, seed, size, isRead) => {
    const made = scrambledSheet(seed, size);
    const sheet = read(made.text);
    if (isRead) expect(totals(await sheet)).toEqual(made.totals);
    else await expect(sheet).rejects.toThrow(/too few students|unlike the other/);
  });

  const named = (marks, s) => `${NAMES[s]},${marks}`;

  it.each([
    ["marks that do not repeat", `Top Tree,1,0,2,1,0,2`],
    ["an absence", `Top Tree,${each(() => "ABS")}`],
  ])("are not taken for the headings of a sheet that has none: %s", async (_, first) => {
    await expect(read(table(first, named))).rejects.toThrow(/holds marks, not headings/);
  });

  it("are not students in a table of grades under the marks", async () => {
    const text = table(`Name,${NUMBERED}`, named, "", "Note,1,2,3,4,5,6", "Anzahl,1,1,2,3,1,2");
    expect(listed(await read(text))).toEqual(TOTALS);
  });

  it("are students after a gap, though they lack an id and a class", async () => {
    const row = (marks, s) => `${100 + s},9A,${named(marks, s)}`;
    const text = table(`ID,Class,Name,${NUMBERED}`, row, "", `,,Late Comer,${MARKS[0]}`);
    expect(listed(await read(text))).toEqual([...TOTALS, TOTALS[0]]);
  });

  it("are not students where they are the means in whole marks, under a label like a name", async () => {
    const tenfold = MARKS.map((marks) => marks.map((mark) => 10 * mark));
    const means = each((q) => sum(MARKS, (marks) => marks[q]));
    const text = [`Name,${NUMBERED}`, ...tenfold.map(named), `Promedio grupal,${means}`].join("\n");
    expect(listed(await read(text))).toEqual(TOTALS.map((total) => 10 * total));
  });

  const wide = MARKS.map((marks, s) => marks.map((mark, q) => 4 * mark + ((s + q) % 3)));
  const most = MAXIMA.map((max) => 4 * max + 4);
  it.each([
    ["a pass mark", [`Max,${most}`, `Pass Mark,${most.map((max) => max / 2)}`, ...wide.map(named)], /row 3 could/],
    ["maxima in the last row", [...wide.map(named), `Täydet pisteet,${most}`], /row 12 could/],
    ["resits", [...wide.map(named), "", "Resits", ...MARKS.slice(0, 2).map(named)], /rows 13, 14 and 15 are listed/],
  ])("are asked about where they are labelled like names: %s", async (_, rows, message) => {
    await expect(read([`Oppilas,${NUMBERED}`, ...rows].join("\n"))).rejects.toThrow(message);
  });

  it("are not students where they close each class with its means in whole marks", async () => {
    const rows = ["9A", "9B"].flatMap((group, half) => {
      const own = wide.slice(5 * half, 5 * half + 5);
      const means = each((q) => Math.round(sum(own, (marks) => marks[q]) / 5));
      return [...own.map((marks, s) => `${NAMES[5 * half + s]},${group},${marks}`), `Média da turma,${group},${means}`];
    });
    const sheet = await read([`Nome,Turma,${NUMBERED}`, ...rows].join("\n"));
    expect(listed(sheet)).toEqual(wide.map((marks) => sum(marks)));
  });

  it("are students after a gap, though nearly the best at everything", async () => {
    const row = (marks, s) => `${100 + s},9A,${named(marks, s)}`;
    const text = [`ID,Class,Name,${NUMBERED}`, ...wide.map(row), "", `,,Late Comer,${most.with(3, 9)}`].join("\n");
    expect((await read(text)).students).toHaveLength(11);
  });

  it("are pointed out where a student has the top mark on everything, and nothing gives the maxima", async () => {
    const sheet = await read([`Name,${NUMBERED}`, ...wide.map(named), `Top Tree,${most}`].join("\n"));
    expect([sheet.students.length, codes(sheet)]).toEqual([11, expect.arrayContaining(["student-like-maxima"])]);
  });

  it.each(["Name", "Nom"])("are not taken for a student's where the column %s was emptied", async (heading) => {
    const text = table(
      `${heading},${NUMBERED},Somme\n,${MAXIMA.map((max) => 2 * max)},20`,
      (marks, s) => `,${marks},${TOTALS[s]}`,
    );
    expect(listed(await read(text))).toEqual(TOTALS);
  });

  it("are not attempts where seats are numbered in each class", async () => {
    const text = table(`組,番,${NUMBERED}`, (marks, s) => `${1 + (s % 2)},${1 + (s >> 1)},${marks}`);
    expect(listed(await read(text))).toEqual(TOTALS);
  });

  it("are answers where the questions' numbers start again for each student", async () => {
    const text = (extra) =>
      [
        "Kandidat,QuestionNumber,Poeng,TotalScore",
        ...MARKS.flatMap((marks, s) => marks.map((mark, q) => `K${s},${q + 1},${mark},${TOTALS[s] + extra(s)}`)),
      ].join("\n");
    expect(listed(await read(text(() => 0)))).toEqual(TOTALS);
    await expect(read(text((s) => 3 * (s % 4)))).rejects.toThrow(/D \(TotalScore\) is not the sum/);
  });

  it("are questions where a column of maxima bounds them", async () => {
    const rows = QUESTIONS.map((q) => {
      const own = MARKS.map((marks) => marks[q]);
      return `P${q + 1},${MAXIMA[q]},${own},${sum(own) / 10}`;
    });
    expect(listed(await read([`Pregunta,Máx,${NAMES},Media`, ...rows].join("\n")))).toEqual(TOTALS);
  });

  it("are not taken for students under a heading of questions", async () => {
    const rows = QUESTIONS.map((q) => `${q + 1},What is ${q} + 2?,${MARKS.map((_, s) => q + 3 - RIGHT[s][q])}`);
    await expect(read([`#,Question,${NAMES}`, ...rows].join("\n"))).rejects.toThrow(/students or questions/);
  });
});

describe("a join", () => {
  const papers = (...named) =>
    readMarks(
      named.map((names, paper) => {
        const rows = [...names, ...NAMES.slice(2)].map(
          (name, s) => `${100 + s},${name},${MARKS[s].slice(3 * paper, 3 * paper + 3)}`,
        );
        return csv(["ID,Name,Q1,Q2,Q3", ...rows].join("\n"), `paper${paper + 1}.csv`);
      }),
    );

  it("does not take twins with exchanged ids for misspellings", async () => {
    const { students, issues } = await papers(["Ali Fern", "Alia Fern"], ["Alia Fern", "Ali Fern"]);
    expect(students.filter(({ marks }) => marks.includes("absent"))).toHaveLength(4);
    expect(issues.map(({ code }) => code)).toContain("join-doubtful");
  });

  it("passes over accents and hyphens where the ids agree", async () => {
    const sheet = await papers(["Zoë Fern", "Ann-Marie O'Moss"], ["Zoe Fern", "Ann Marie OMoss"]);
    expect(listed(sheet)).toEqual(TOTALS);
  });
});
