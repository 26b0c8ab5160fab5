import { mkdirSync, readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { openBundle } from "../../runtime/bundle-folder.ts";
import { workbook } from "../formats/marks/support.ts";
import { BROWSERS } from "../support/browsers.ts";
import { workings } from "../support/cli.ts";
import { screenFaults, setDark, startDashboard } from "../support/dashboard.ts";
import { scratchFolder } from "../support/scratch.ts";
import { teacherAt } from "./exam-teacher.ts";

const { path, write } = scratchFolder();
const site = await startDashboard({ entry: "dashboard/exam/index.ts" });
afterAll(() => site.stop());
const MODEL = "test/fixtures/version-1-full/marks-bundle";
await site.host.publishModel({ test: "mock" }, await openBundle(MODEL));

const NAMES =
  "Zoë Adler,Ben Cole,Cara Dunn,Dev Egan,Eve Frost,Finn Gale,Gia Holt,Hal Innes,Ivy Judd,Jon Kerr,Kim Lowe,Lia Moss".split(
    ",",
  );
const marksOf = (row, maxima, shift) =>
  maxima.map((max, column) =>
    Math.min(max, Math.floor(((Math.max(0, row + shift) + ((row * 5 + column * 7) % 6)) * (max + 1)) / 18)),
  );
const rowsOf = (maxima, shift) =>
  NAMES.map((name, row) => [
    name,
    row % 2 ? "11B" : "11A",
    row < 6 ? "Foundation" : "Higher",
    ...marksOf(row, maxima, shift),
  ]);
const csv = (rows) => rows.map((row) => row.join()).join("\n");
const latin = (name, rows) => write(name, Buffer.from(csv(rows), "latin1"));
const paperOne = (shift) => [
  ["Name", "Class", "Tier", "Q1", "Q2", "Q3"],
  ["Max", "", "", 1, 1, 2],
  ...rowsOf([1, 1, 2], shift),
];

/** Two papers as they should have been saved, and the same with a slip of each kind. */
const first = paperOne(0).map((row, index) =>
  [...row, index ? 1 : "Attempt"].with(-1, index === 1 ? "" : index ? 1 : "Attempt"),
);
first.push([NAMES[0], "11A", "Foundation", 1, 1, 2, 2]);
const second = [["Name", "Class", "Tier", "Q6", "Q7"], ["Max", "", "", 2, 3], ...rowsOf([2, 3], 2)];
second[6][3] = "";
const slipped = structuredClone(second).map((row, index) => [...row, ["Q8", 5][index] ?? index % 5]);
slipped[1][4] = 30;
slipped[3][0] = "Benjamin Coles";
slipped[9][4] = "3o";
second[9][4] = 3;
const paper1 = latin("Paper 1.csv", first);
const paper2 = latin("Paper 2.csv", slipped);
const november = write("November.csv", csv(paperOne(-2).with(4, ["C Dunne-Smith", ...paperOne(-2)[4].slice(1)])));
const bank = write("bank.csv", "item,topic\nQ1,Number\nQ2,Number\nQ3,Algebra\nQ6,Algebra\nQ7,Shape");

const fromTheCommand = (async () => {
  mkdirSync(path("right"));
  const { stdout, stderr } = await workings([
    ...["marks", paper1, latin("right/Paper 2.csv", second), "--json", "--out", path("command.html")],
    ...["--encoding", "windows-1252", "--blanks", "missing", "--attempt", "best", "--bank", bank],
    ...["--boundaries", "Foundation: 5=4,4=2", "--boundaries", "Higher: 9=80%,8=60%", "--title", "March mock"],
    ...[
      "--earlier",
      latin("right/November.csv", paperOne(-2)),
      "--model",
      MODEL,
      "--map",
      "Q6=Q4,Q7=Q5",
      "--class",
      "11A",
    ],
  ]);
  return stdout ? JSON.parse(stdout) : stderr;
})();
/** The notes are worded for each reader, and the earlier mock's title is its file's. */
const figuresOf = ({ notes, messages, issues, ...figures }) => figures;
const NOT_FOR_TEACHERS =
  /--[a-z]|https?:|\/v1\/|[0-9a-f]{24}|Failed to fetch|the (option|parameter|form's) |undefined|\[object/;

describe.each(Object.entries(BROWSERS))("in %s", (name, launch) => {
  let browser;
  /** Every test has the same tab, since a new one costs a process. */
  let tab;
  let page;
  beforeAll(async () => {
    browser = await launch({ networkEnabled: false });
    tab = await browser.newPage();
  });
  afterAll(() => browser.close());
  afterEach(() => {
    site.intercept = undefined;
    expect(page.errors).toEqual([]);
  });
  async function arrive(cohort, device = "mouse", { test = "mock", ...attributes } = {}) {
    const { id, token } = await site.host.openCohort({ test, cohort: `${name} ${cohort}` });
    page = await site.open({ newPage: () => tab }, "workings-exam", { cohort: id, token, ...attributes });
    return { id, teacher: await teacherAt(page, device) };
  }
  const pagesPrinted = async () => {
    await page.waitForSelector("body > workings-exam-markup");
    const pdf = Buffer.from(await page.pdf({ format: "letter" })).toString("latin1");
    // Firefox compresses the list of pages.
    const packed = [...pdf.matchAll(/\/ObjStm.*?stream\r?\n(.*?)endstream/gs)].map(([, bytes]) =>
      inflateSync(Buffer.from(bytes, "latin1")),
    );
    return [pdf, ...packed].join().match(/\/Type ?\/Page\b/g).length;
  };

  test.each(["mouse", "keyboard"])("with a %s, a teacher gets the figures of `workings marks`", async (device) => {
    const { id, teacher } = await arrive(device, device);
    const { press, choose, type, upload } = teacher;
    const sees = async (words) => {
      const text = await teacher.text();
      expect(text).toMatch(words);
      expect(text).not.toMatch(NOT_FOR_TEACHERS);
    };
    await upload("Upload marks", paper2, paper1);
    await sees(/Paper 1.csv was saved in another text encoding/);
    await choose("Text encoding", "Western European (Windows)");
    await sees(/3 cells to check.*"3o" is not a mark/);
    await press("Correct: 'Paper 2'!E10");
    await type("Read it as", "3");
    await press("Apply");
    await press("Join: 'Paper 2'!A4");
    await press("Join them");
    await press("Paper 2");
    await teacher.openCell(0, 5);
    await choose("Read it as", "Not read");
    await press("Apply");
    await teacher.openCell(0, 4);
    await type("Maximum mark", "3");
    await press("Apply");
    await choose("Empty cells", "Leave out");
    await choose("Repeat attempts", "The best");
    await upload("Add a list of questions", bank);
    const layout = write(`${name} ${device}.json`, await teacher.download("Save this layout"));
    await press("Work the layout out afresh");
    await sees(/6 questions/);
    await upload("Use a saved layout", layout);
    await sees(/12 students in 2 classes · 5 questions on 2 papers/);

    await press("Grades and comparisons");
    await press("Enter boundaries");
    await type("Least total on line 5", "4");
    await type("Least total on line 6", "2");
    await choose("Totals are in", "Percent", 1);
    await type("Least total on line 1", "80", 1);
    await type("Least total on line 2", "60", 1);
    await press("Apply");
    await upload("Upload an earlier mock", november);
    await press("Pair 1 student");
    await choose("Cara Dunn", "C Dunne-Smith");
    await press("Apply");
    await press("Compare with this test's model");
    await press("Pair the questions");
    await choose("Q6", "Q4");
    await choose("Q7", "Q5");
    await press("Apply");
    await press("Change the title");
    await type("Title", "March mock");
    await press("Apply");

    await press("Report", { nth: 1 });
    await press("11A");
    await sees(/March mock.*What to reteach.*Weakest topics.*Change/);
    expect(figuresOf(JSON.parse(await teacher.download("Save as JSON")))).toEqual(figuresOf(await fromTheCommand));
    const studentPages = (report) => report.slice(report.indexOf('<section id="students"'));
    expect(studentPages(await teacher.download("Save as a web page"))).toBe(
      studentPages(readFileSync(path("command.html"), "utf8")),
    );
    expect(await teacher.download("Save for Excel")).toMatch(/^PK.*worksheets/s);
    await press("Students");
    await press("Print 6 students");
    // Making a PDF is slow, and what is printed does not depend on how the button was pressed.
    if (device === "mouse") expect(await pagesPrinted()).toBe(6);
    else await page.waitForSelector("body > workings-exam-markup");
    await press("Cara Dunn");
    await sees(/Cara Dunn, 2 of 6.*Earlier mock/);
    await press("Print this student");
    expect(
      await page.$eval(
        "body > workings-exam-markup",
        ({ shadowRoot }) => shadowRoot.querySelectorAll("article").length,
      ),
    ).toBe(1);
    expect(await site.host.listSheets(id)).toHaveLength(2);
  });

  if (name !== "Chromium") return;

  test("a reload keeps the view and the corrections, a corrected file replaces, and one click of two counts", async () => {
    const { id, teacher } = await arrive("reload");
    const rows = [
      ["Name", "Class", "Tier", ..."Q1 Q2 Q3 Q4 Q5 Q6".split(" ")],
      ["Max", "", "", 2, 2, 2, 3, 3, 3],
      ...rowsOf([2, 2, 2, 3, 3, 3], 0),
    ];
    const doubtful = rows.map((row, index) =>
      row.map((cell, column) =>
        index > 1 && (column === 3 + (index % 5) || (index > 11 && column === 8)) ? "2o" : cell,
      ),
    );
    const file = write("marks.csv", csv(doubtful));
    await teacher.upload("Upload marks", file);
    expect((await teacher.text()).match(/"2o" is not a mark/g)).toHaveLength(14);
    await teacher.press("Correct: I14");
    await teacher.type("Read it as", "2");
    await teacher.press("Apply");
    await teacher.reload();
    expect(await teacher.text()).toMatch(/choose marks.csv again.*13 cells to check/);
    await teacher.upload("Choose the file again", file);
    await teacher.press("Correct: I13");
    await teacher.type("Read it as", "2");
    await teacher.press("Apply");
    expect(await teacher.text()).toContain("12 cells to check");

    await page.evaluate((text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "marks.csv"));
      exam.root().querySelector(".exam").dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }, csv(rows));
    await page.waitForFunction(() => exam.root().querySelector("dialog[open]"));
    await teacher.press("Replace it");
    expect(await teacher.text()).toMatch(/corrections or pairings that you made on screen would be dropped/);
    await teacher.press("Replace it");
    expect(await teacher.text()).not.toMatch(/\d (cells )?to check/);
    expect(await site.host.listSheets(id)).toHaveLength(1);
    await teacher.upload("Upload marks", file);
    await teacher.press("Keep both");
    const listed = await page.evaluate(() => [...exam.find("Exam", 0).options].map(({ text }) => text));
    expect(new Set(listed).size).toBe(2);

    await teacher.press("Grades and comparisons");
    await teacher.press("Delete this exam", { count: 2 });
    await teacher.press("Yes, delete it", { count: 2 });
    expect(await site.host.listSheets(id)).toHaveLength(1);
  });

  test("each refusal is in plain words, beside a control that mends it, and every view is accessible", async () => {
    const { teacher } = await arrive("refusals", "mouse", { test: "no model" });
    const { press, upload, type } = teacher;
    let isDark = false;
    // Or axe takes a dark page to be white.
    await page.evaluate(() => document.documentElement.style.setProperty("background", "Canvas"));
    const sees = async (words) => {
      const text = await teacher.text();
      expect(text).toMatch(words);
      expect(text).not.toMatch(NOT_FOR_TEACHERS);
      isDark = !isDark;
      await Promise.all([page.setViewport({ width: isDark ? 390 : 1280, height: 900 }), setDark(page, isDark)]);
      expect(await screenFaults(page)).toEqual([]);
    };
    await press("Report on the online test");
    await sees(/Nobody in this class has marks/);
    await upload("Upload marks", write("old.xls", Buffer.from("d0cf11e0", "hex")));
    await sees(/old.xls: this is an old .xls file/);
    const withTopics = (shift) =>
      paperOne(shift).toSpliced(2, 0, ["Topic", "", "", "Number", "Number", "Transformations of trigonometric graphs"]);
    const { content } = await workbook({ "November mock": withTopics(-2), "March mock": withTopics(1) });
    await upload("Choose another file", write("two mocks.xlsx", content));
    await sees(/different exams, or papers of one/);
    await press("This tab is an earlier mock");
    await press("Report", { nth: 1 });
    for (const _ of ["wide", "narrow"]) {
      await sees(/Students who sat both mocks went from/);
      const hidden = await page.evaluate(() => {
        const { scrollWidth, clientWidth } = exam
          .root()
          .querySelector("workings-exam-markup")
          .shadowRoot.querySelector(".wk-topics > *");
        return scrollWidth - clientWidth;
      });
      expect(hidden).toBe(0);
    }
    await press("Grades and comparisons");
    await press("Compare with this test's model");
    await sees(/no model yet/);
    await press("Undo");
    await press("Enter boundaries");
    await type("Least total on line 1", "80");
    await type("Least total on line 2", "80");
    await press("Apply");
    await sees(/Each grade needs a name and a total of its own/);
    await type("Least total on line 2", "60");
    await press("Apply");
    expect(await teacher.text()).toMatch(/Grade 9 starts at 80 marks, but the exam is out of 4/);
    await press("Change the boundaries");
    await teacher.choose("Totals are in", "Percent");
    await type("Least total on line 1", "50", 1);
    await teacher.choose("Totals are in", "Percent", 1);
    site.intercept = () => Response.json({ code: "token-expired", detail: "POST /v1/cohorts" }, { status: 401 });
    await press("Apply");
    expect(await teacher.text()).toMatch(/Your access has run out/);
    site.intercept = undefined;
    await press("Try again");
    await sees(/9 from 80%/);
    await press("Students");
    await sees(/Ben Cole/);
    await press("Ben Cole");
    await sees(/Ben Cole, 2 of 12/);
  });

  test("a table that lies the other way is turned, and is saved afresh if it was deleted elsewhere", async () => {
    const { id, teacher } = await arrive("turned");
    await teacher.upload(
      "Upload marks",
      write("turned.csv", "x,Ann,Bob,Cy,Di\nalpha,1,2,0,1\nbeta,2,2,1,0\ngamma,0,3,1,1"),
    );
    if (!(await teacher.text()).includes("Paper, class and shape")) await teacher.press("Check the marks");
    await teacher.press("Paper, class and shape");
    await teacher.choose("Shape", "A column for each student");
    await teacher.press("Apply");
    await site.host.deleteSheet(id, (await site.host.listSheets(id))[0].id);
    await teacher.openCell(0, 4);
    await teacher.choose("Read it as", "Not read");
    await teacher.press("Apply");
    expect(await teacher.text()).toContain("It may have been deleted");
    await teacher.press("Try again");
    const { analysis } = await site.host.readSheet(id, (await site.host.listSheets(id))[0].id);
    expect(analysis.students.map(({ student, total }) => `${student} ${total}`)).toEqual(["Ann 3", "Bob 7", "Cy 2"]);
  });

  const totalsIn = async (cohort) => {
    const { analysis } = await site.host.readSheet(cohort, (await site.host.listSheets(cohort))[0].id);
    return Object.fromEntries(analysis.students.map(({ student, total }) => [student, total]));
  };

  test("no correction lands on another student, and no replacement costs work without asking", async () => {
    const { id, teacher } = await arrive("replaced");
    const { press, upload, text } = teacher;
    const leaveOut = async (row) => {
      await teacher.openCell(row, -1);
      await teacher.choose("Read it as", "Not read");
      await press("Apply");
    };
    const missing = async () => {
      const totals = await totalsIn(id);
      return NAMES.filter((student) => !(student in totals));
    };
    const [headings, maxima, ...students] = paperOne(0);
    const doubtful = students.with(5, students[5].with(3, "1o"));
    await upload("Upload marks", write("sorted.csv", csv([headings, maxima, ...doubtful])));
    await leaveOut(3);
    const layout = write("row 3.json", await teacher.download("Save this layout"));
    await upload("Upload a corrected file", write("reversed.csv", csv([headings, maxima, ...doubtful.toReversed()])));
    expect(await text()).toMatch(/Replace sorted.csv\? Some corrections/);
    await press("Replace it");
    expect(await missing()).toEqual([]);
    await upload("Use a saved layout", layout);
    expect(await missing()).toEqual([]);
    await leaveOut(4);
    expect(await missing()).toEqual(["Kim Lowe"]);

    const strangers = students.map((row, index) => row.with(0, `Visitor ${index}`));
    await upload("Upload a corrected file", write("other.csv", csv([headings, maxima, ...strangers])));
    expect(await text()).toContain("Most of this exam's students are not in the new file");
    await press("Cancel");
    const wider = [headings, maxima, ...doubtful].map((row, index) => [...row, index ? 1 : "Q4"]);
    await upload("Upload a corrected file", latin("wider.csv", wider));
    await press("Replace it");
    expect(await text()).toContain("another text encoding");
    expect(await text()).not.toContain("is not a mark");
    await teacher.choose("Text encoding", "Western European (Windows)");
    expect(await text()).toMatch(/12 students in 2 classes · 4 questions.*is not a mark/);
  });

  test("a tab is set aside and taken back, and the files are known again under other names", async () => {
    const { id, teacher } = await arrive("renamed", "mouse", {
      names: { 7: "Someone else" },
      titles: { Q1: "Another test's" },
    });
    const withIds = (rows) => csv(rows.map((row, index) => [["Id", ""][index] ?? index, ...row]));
    const papers = [withIds(paperOne(0)), withIds(slipped)];
    await teacher.upload("Upload marks", write("P1.csv", papers[0]), write("P2.csv", papers[1]));
    await teacher.press("Correct: 'P2'!F10");
    await teacher.type("Read it as", "3");
    await teacher.press("Apply");
    const totals = await totalsIn(id);
    await teacher.reload();
    await teacher.upload("Choose the file again", write("P1 (1).csv", papers[0]), write("P2 (1).csv", papers[1]));
    await teacher.choose("This tab holds", "Nothing to read");
    expect(await teacher.text()).toContain("· 3 questions");
    await teacher.press("P1");
    await teacher.choose("This tab holds", "Marks");
    expect(await teacher.text()).toContain("6 questions on 2 papers");
    expect(await totalsIn(id)).toEqual(totals);
    await teacher.press("Report", { nth: 1 });
    expect(await teacher.text()).not.toMatch(/Someone else|Another test's/);
    await teacher.press("Students");
    expect(await teacher.text()).toContain("Finn Gale");
  });

  test("nothing of a class outlasts its token, and a form does not outlast its exam", async () => {
    const { id, teacher } = await arrive("left");
    const other = await site.host.openCohort({ test: "mock", cohort: "another class" });
    const own = await site.host.openCohort({ test: "mock", cohort: `${name} left`, tokenSeconds: 600 });
    const set = async (settings) => {
      await page.$eval("workings-exam", (element, given) => void Object.assign(element, given), settings);
      await teacher.idle();
      return teacher.text();
    };
    await teacher.upload("Upload marks", november);
    await teacher.press("Check the marks");
    await teacher.openCell(4, 0);
    expect(await set({ token: own.token })).toContain("Your file has “Ben Cole”");
    expect(await set({ token: other.token })).toMatch(/^Host You do not have access to this[^“]*Try again$/);
    expect(await set({ token: own.token })).toContain("November");
    await teacher.press("Grades and comparisons");
    await teacher.press("Change the title");
    expect(await set({ cohort: other.id, token: other.token })).not.toMatch(/November|Apply/);
    expect(await site.host.listSheets(id)).toHaveLength(1);
  });

  test("a change does not undo one that a colleague made meanwhile", async () => {
    const { id, teacher } = await arrive("colleague");
    const retitle = async () => {
      await teacher.press("Grades and comparisons");
      await teacher.press("Change the title");
      await teacher.type("Title", "Mine");
      await teacher.press("Apply");
    };
    await teacher.upload("Upload marks", november);
    const [sheet] = await site.host.listSheets(id);
    await site.host.reviseSheet(id, sheet.id, { boundaries: "A=3,U=0", ifRevisedAt: "never" });
    await retitle();
    expect(await teacher.text()).toContain("has been changed since you opened it");
    await teacher.press("Show the exam as it now stands");
    await retitle();
    expect((await site.host.readSheet(id, sheet.id)).settings).toMatchObject({ boundaries: "A=3,U=0", title: "Mine" });
  });

  test("a withdrawn model leaves the report, and a mock is not compared with itself", async () => {
    await site.host.publishModel({ test: "withdrawn" }, await openBundle(MODEL));
    const { id, teacher } = await arrive("withdrawn", "mouse", { test: "withdrawn" });
    await teacher.upload("Upload marks", november);
    await teacher.press("Grades and comparisons");
    await teacher.upload("Upload an earlier mock", november);
    expect(await teacher.text()).toContain("cannot be compared with itself");
    await teacher.press("Undo");
    await teacher.press("Compare with this test's model");
    const [sheet] = await site.host.listSheets(id);
    expect((await site.host.readSheet(id, sheet.id)).settings.model).toBe("current");
    await site.host.rollBackModel({ test: "withdrawn" });
    expect((await site.host.readSheet(id, sheet.id)).settings.model).toBeUndefined();
    await teacher.press("Enter boundaries");
    for (const [line, total] of ["4", "1", "2"].entries()) await teacher.type(`Least total on line ${line + 1}`, total);
    await teacher.press("Apply");
    expect(await teacher.text()).toContain("around grade 8 are out of order");
    await teacher.type("Least total on line 2", "3");
    await teacher.press("Apply");
    await teacher.press("Go on with no comparison");
    expect(await teacher.text()).toContain("8 from 3");
  });

  test("namesakes' papers are joined only as the teacher says", async () => {
    const { id, teacher } = await arrive("namesakes");
    const withNamesakes = (one, other) =>
      csv([...paperOne(0), ["Sam Ward", "11A", "Higher", ...one], ["Sam Ward", "11A", "Higher", ...other]]);
    const papers = [
      write("Part 1.csv", withNamesakes([1, 1, 2], [0, 0, 1])),
      write("Part 2.csv", withNamesakes([0, 0, 0], [1, 1, 1]).replace("Q1,Q2,Q3", "Q4,Q5,Q6")),
    ];
    await teacher.upload("Upload marks", ...papers);
    await teacher.press("Join: 'Part 1'!A15");
    await teacher.press("Join them");
    expect(await teacher.text()).toContain("Choose which student this is");
    await teacher.choose("This is the same student as", "Sam Ward (2)");
    await teacher.press("Join them");
    await teacher.press("Join:");
    await teacher.press("Join them");
    const { analysis } = await site.host.readSheet(id, (await site.host.listSheets(id))[0].id);
    expect(analysis.students.slice(12).map(({ total }) => total)).toEqual([7, 1]);
  });

  test("a test sat online gets the report, in the host's names, titles and wording", async () => {
    for (const row of NAMES.keys()) {
      const marks = Object.fromEntries(marksOf(row, [1, 2, 3], 0).map((mark, item) => [`item-${item}`, mark]));
      const { id } = await site.host.startAttempt({ test: "mock", cohort: `${name} online`, student: `user-${row}` });
      await site.host.updateAttempt(id, { marks: row === 3 ? {} : row === 4 ? { "item-0": 1 } : marks });
    }
    const { teacher } = await arrive("online", "mouse", {
      names: Object.fromEntries(
        NAMES.with(0, "<b>Zoë</b>")
          .with(5, "Ben Cole")
          .map((student, row) => [`user-${row}`, student]),
      ),
      titles: { "item-0": "Fractions", "item-1": "Angles", "item-2": "Angles" },
      wording: {
        "report.reteach.heading": "Beth i'w ailddysgu",
        "message.reteach-scored-nothing": "Dim marc.",
        "exam.view.students": "Disgyblion",
      },
    });
    await teacher.press("Report on the online test");
    const seen = [await teacher.text()];
    expect(seen[0]).toMatch(
      /Online test.*may change: 1 student had not finished.*Beth i'w ailddysgu.*Dim marc\..*Angles \(2\)/,
    );
    for (const control of ["Check the marks", "Disgyblion", "<b>Zoë</b>"]) {
      await teacher.press(control);
      seen.push(await teacher.text());
    }
    expect(seen[1]).toMatch(/No marks for 1 student.*Dev Egan/);
    expect(seen[2]).toMatch(/Ben Cole 1 .*Ben Cole 2 /);
    expect(seen.join()).not.toMatch(/user-\d|item-\d/);
    await teacher.reload();
    expect(await teacher.text()).toContain("<b>Zoë</b>, 1 of 12");
  });
});
