import { expect, test } from "vitest";
import { analyseCohort } from "../../../analysis/analyse.ts";
import { formatBoundaries } from "../../../core/cohort/boundaries.ts";
import { readMarks } from "../../../formats/marks/read.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { openBundle } from "../../../runtime/bundle-folder.ts";
import { loadOnnxRuntime } from "../../../runtime/onnx.ts";
import { folderStore } from "../../../store/folder.ts";
import { testApi, textOf } from "../../support/api.ts";
import { scratchFolder } from "../../support/scratch.ts";

const store = folderStore(scratchFolder().folder);
const { host, as } = testApi(store);
const open = (cohort) => host.openCohort({ test: "mock", cohort });
const sheetOf = (students, shift = 0) => {
  const rows = Array.from({ length: students }, (_, n) => `s${n},${(n + shift) % 3},${n % 2},${n % 4},${1 + (n % 4)}`);
  return ["Student,Q1,Q2,Q3,Q4", "Max,2,1,3,4", ...rows].join("\n");
};

test("a teacher uploads a sheet, reads the library's analysis of it in three forms, and deletes it", async () => {
  const { id, token } = await open("11A");
  const teacher = as(token);
  const content = Buffer.from(sheetOf(30));
  const sheet = await teacher.uploadSheet(id, new File([content], "mock 1.csv"));
  const expected = await analyseCohort(await readMarks([{ name: "mock 1.csv", content }]), await loadOnnxRuntime());
  expect(sheet).toMatchObject({ name: "mock 1.csv", students: 30, analysis: JSON.parse(JSON.stringify(expected)) });
  expect(await teacher.readSheet(id, sheet.id)).toEqual(sheet);
  expect(await teacher.readSheetReport(id, sheet.id)).toMatch(/^<!doctype html>.*s29/is);
  expect(await (await teacher.readSheetWorkbook(id, sheet.id)).slice(0, 2).text()).toBe("PK");

  await teacher.uploadSheet(id, content, { name: "mock 1.csv" });
  expect(await teacher.listSheets(id)).toMatchObject([{ id: sheet.id }]);
  await expect(host.readSheet((await open("11B")).id, sheet.id)).rejects.toMatchObject({ code: "not-found" });
  await teacher.deleteSheet(id, sheet.id);
  expect(await teacher.listSheets(id)).toEqual([]);
});

test("options reach the analysis", async () => {
  const { id } = await open("11C");
  const earlier = (await host.uploadSheet(id, sheetOf(30))).id;
  const { analysis } = await host.uploadSheet(id, sheetOf(30, 1), { title: "March", boundaries: "A=8,B=5", earlier });
  expect(analysis).toMatchObject({ title: "March", change: { matched: 30 }, grades: [{ unit: "marks" }] });
  await expect(host.uploadSheet(id, sheetOf(30), { model: "current" })).rejects.toMatchObject({ code: "no-model" });
});

test("a file that cannot be used is refused with its cause, and nothing is kept", async () => {
  const { id } = await open("11D");
  await expect(host.uploadSheet(id, "no marks here", { name: "notes.txt" })).rejects.toThrow(/notes\.txt/);
  await expect(host.uploadSheet(id, sheetOf(LIMITS.sheetStudents + 1))).rejects.toMatchObject({ code: "too-large" });
  expect(await host.listSheets(id)).toEqual([]);
});

test("an upload gives back its layout, and takes a corrected one and a bank", async () => {
  const { id } = await open("11E");
  const first = await host.uploadSheet(id, sheetOf(30));
  const layout = structuredClone(first.layout);
  layout.sheets[0].tables[0].columns.find(({ heading }) => heading === "Q4").role = "ignore";
  const second = await host.uploadSheet(id, sheetOf(30), { layout, bank: "item,topic\nQ1,Algebra" });
  expect(second.analysis.questions).toMatchObject([{ id: "Q1", topic: "Algebra" }, { id: "Q2" }, { id: "Q3" }]);
  expect(second.id).not.toBe(first.id);
  expect((await host.readSheet(id, second.id)).layout).toEqual(second.layout);
  await expect(host.uploadSheet(id, sheetOf(30), { layout: { version: 1, sheets: 5 } })).rejects.toThrow(/at sheets/);
});

test("a sheet that its own totals contradict is refused with the nearest layout, and advice that fits the API", async () => {
  const { id } = await open("11F");
  const rows = Array.from({ length: 20 }, (_, n) => `s${n},${n % 3},${n % 2},${n % 4},${20 + ((7 * n) % 11)}`);
  const file = ["Student,Q1,Q2,Q3,Total", ...rows].join("\n");
  const refusal = await host.uploadSheet(id, file).catch((error) => error);
  expect(refusal).toMatchObject({ status: 400, layout: { version: 1 }, reason: { code: expect.any(String) } });
  expect(refusal.message).not.toContain("--");
  refusal.layout.sheets[0].tables[0].columns.find(({ heading }) => heading === "Total").role = "ignore";
  expect((await host.uploadSheet(id, file, { layout: refusal.layout })).analysis.questions).toHaveLength(3);
});

const paper = (name, students) =>
  new File(
    [["Name,Q1,Q2,Q3", "Max,2,3,4", ...students.map((who, n) => `${who},${n % 3},${n % 4},${n % 5}`)].join("\n")],
    name,
  );
const CLASS = ["Ada Birch", "Ben Cole", "Cara Dunn", "Dev Egan", "Eve Frost", "Finn Gale"];

test("several files are one exam, whose cells and joins are corrected in place, with the files and settings it had", async () => {
  const { id } = await open("11G");
  const files = [paper("Paper 1.csv", CLASS), paper("Paper 2.csv", CLASS.with(1, "Benjamin Coles"))];
  const first = await host.uploadSheet(id, files, { bank: "item,topic\nQ1,Algebra" });
  expect(first).toMatchObject({ name: "Paper 1.csv, Paper 2.csv", students: 7 });
  const { fingerprint, grids } = await host.previewSheet(id, files);
  expect(fingerprint).toBe(first.reading.fingerprint);
  expect(grids[1]).toMatchObject({
    prefix: "'Paper 2'!",
    rows: { 3: { number: 4, cells: ["Benjamin Coles", "1", "1", "1"] } },
  });

  const corrections = { cells: { "'Paper 1'!D4": "4" }, joins: { "'Paper 2'!A4": "Ben Cole" } };
  const second = await host.uploadSheet(id, files, { replaces: first.id, keepBank: true, ...corrections });
  expect(second).toMatchObject({ id: first.id, students: 6, reading: { ...corrections, hasBank: true } });
  expect(second.analysis.students[1]).toMatchObject({ student: "Ben Cole", total: 9 });
  expect(second.analysis.topics).toEqual(first.analysis.topics.map(({ topic }) => expect.objectContaining({ topic })));
  await expect(host.uploadSheet(id, files, { replaces: first.id, cells: { Z9: "1" } })).rejects.toThrow(/no cell Z9/);

  const graded = await host.reviseSheet(id, first.id, { boundaries: "A=9" });
  expect(graded).toMatchObject({ settings: { boundaries: "A=9,U=0" }, analysis: { students: { 1: { grade: "A" } } } });
  await expect(host.reviseSheet(id, first.id, { boundaries: "A=900" })).rejects.toMatchObject({ status: 400 });
  expect((await host.uploadSheet(id, files, { bank: "item,topic\nQ1,Algebra" })).id).not.toBe(first.id);
  expect(await host.readSheet(id, first.id)).toEqual(graded);
});

test("a sheet follows its earlier one's replacement, and erasure reaches corrections, pairings and the newcomers", async () => {
  const { id } = await open("11H");
  const before = CLASS.with(0, "Adeline Quarry");
  const earlier = (await host.uploadSheet(id, paper("November.csv", before.slice(0, 5)))).id;
  const later = await host.uploadSheet(id, paper("March.csv", CLASS), {
    earlier,
    cells: { A5: "Cora Zellweg" },
    earlierStudents: { "Ada Birch": "Adeline Quarry", "Nobody Yonder": "Ben Cole" },
  });
  expect(later.analysis.change.matched).toBe(4);
  await host.uploadSheet(id, paper("November.csv", [...before, "Gus Xander,9"]), { replaces: earlier });
  const followed = await host.readSheet(id, later.id);
  expect(followed.analysis.change.matched).toBe(5);
  expect(JSON.stringify(followed)).toContain("Gus Xander");

  for (const name of ["Adeline Quarry", "Cora Zellweg", "Gus Xander"]) await host.eraseStudent(name);
  const stored = await Array.fromAsync(store.list("sheets/"), async ({ key }) => textOf([(await store.get(key)).body]));
  expect(stored.join()).toContain("Ada Birch");
  expect(stored.join()).not.toMatch(/Quarry|Zellweg|Xander|Yonder/);

  await host.uploadSheet(id, sheetOf(6), { replaces: earlier });
  expect((await host.readSheet(id, later.id)).analysis.change).toBeUndefined();
});

test("a pairing lapses when the earlier mock's namesakes change places, and no other does", async () => {
  const { id } = await open("11K");
  const twins = ["Sam Twin,0", "Sam Twin,2"].map((row) => `${row},1,1`);
  const november = (rows) => Buffer.from(["Name,Q1,Q2,Q3", ...rows, "Al Other,1,0,1", "Bo Same,1,1,0"].join("\n"));
  const earlier = (await host.uploadSheet(id, november(twins))).id;
  const march = Buffer.from("Name,Q1,Q2,Q3\nSamuel Twin,2,1,0\nAlan Other,1,1,1\nBo Same,0,1,1");
  const earlierStudents = { "Samuel Twin": "Sam Twin (2)", "Alan Other": "Al Other" };
  const later = await host.uploadSheet(id, march, { earlier, earlierStudents });
  expect(later.settings.earlierStudents).toEqual(earlierStudents);
  await host.uploadSheet(id, november(twins.toReversed()), { replaces: earlier });
  expect((await host.readSheet(id, later.id)).settings.earlierStudents).toEqual({ "Alan Other": "Al Other" });
  expect((await host.reviseSheet(id, later.id, { earlier, earlierStudents })).analysis.change.matched).toBe(3);
});

test("a preview shows a file that is refused, in the encoding that is asked for, and keeps nothing", async () => {
  const { id } = await open("11J");
  const file = Buffer.from("Zoë\nnothing else", "latin1");
  await expect(host.previewSheet(id, file)).rejects.toMatchObject({ reason: { code: "wrong-encoding" } });
  await expect(host.previewSheet(id, file, { encoding: "morse" })).rejects.toThrow(/not the name of an encoding/);
  const { grids, layout } = await host.previewSheet(id, file, { encoding: "windows-1252" });
  expect(grids[0].rows[0].cells).toEqual(["Zoë"]);
  expect(layout.sheets[0].tables).toHaveLength(1);
  expect(await host.listSheets(id)).toEqual([]);
});

test("a test sat online gets the report, where only a question left unanswered at hand-in counts as 0", async () => {
  const names = { test: "online", cohort: "11K" };
  const { id, token } = await host.openCohort(names);
  await expect(as(token).analyseAttempts(id)).rejects.toMatchObject({ reason: { code: "no-marks-online" } });
  const sit = async (student, items, { finished = false, ...update }, attempt?) => {
    const ticket = await host.startAttempt({ ...names, student, items, attempt });
    await host.updateAttempt(ticket.id, update);
    if (finished) await host.finishAttempt(ticket.id);
  };
  await sit("whole", ["a", "b"], { marks: { a: 1, b: 0 } }, "1");
  await sit("whole", ["a", "b"], { marks: { a: 2, b: 3 } }, "2");
  await sit("skipped", ["a", "b"], { marks: { b: 1 }, finished: true });
  await sit("unmarked", ["a", "b"], { marks: { a: 2 }, choices: { b: "C" }, finished: true });
  await sit("working", ["a", "b"], { marks: { a: 1 } });
  await sit("other form", ["a", "c"], { marks: { a: 1, c: 1 } });
  const marksIn = ({ analysis }) => Object.fromEntries(analysis.students.map(({ student, marks }) => [student, marks]));
  const sheet = await as(token).analyseAttempts(id, { boundaries: "A=50%" });
  expect(marksIn(sheet)).toEqual({
    whole: [1, 0, null],
    skipped: ["blank", 1, null],
    unmarked: [2, "absent", null],
    working: [1, "absent", null],
    "other form": [1, null, 1],
  });
  expect(sheet.analysis.students.filter(({ gradeRange }) => gradeRange)).toHaveLength(2);
  const again = await as(token).analyseAttempts(id, { replaces: sheet.id, attempt: "best", blanks: "zero" });
  expect(marksIn(again)).toMatchObject({ whole: [2, 3, null], working: [1, "blank", null] });
  await host.eraseStudent("other form");
  expect(Object.keys(marksIn(await host.readSheet(id, sheet.id)))).toEqual(["skipped", "unmarked", "whole", "working"]);
});

test("an adaptive test's report says that its totals do not compare students", async () => {
  const names = { test: "adaptive", cohort: "11K" };
  await host.putTest({ test: "adaptive", items: ["a", "b"], adaptive: {} });
  for (const a of [0, 1])
    await host.updateAttempt((await host.startAttempt({ ...names, student: `s${a}` })).id, { marks: { a, b: 1 } });
  const { analysis } = await host.analyseAttempts((await host.openCohort(names)).id);
  expect(analysis.messages.map(({ code }) => code)).toContain("totals-adaptive");
});

test("a question that has been edited is not held against the model, whatever it is now out of", async () => {
  await host.putBank("edited", [{ item: "Q1" }, { item: "Q2", version: "2", max: 9 }]);
  await host.putTest({ test: "edited", bank: "edited" });
  await host.publishModel({ bank: "edited" }, await openBundle("test/fixtures/version-1-full/marks-bundle"));
  const { id } = await host.openCohort({ test: "edited", cohort: "11K" });
  const marks = "Student,Q1,Q2\nMax,1,9\nAnn,1,7\nBob,0,2\nCy,1,9";
  const { analysis } = await host.uploadSheet(id, marks, { model: "current" });
  expect(analysis.messages).toContainEqual({ code: "questions-changed", values: { questions: ["Q2"] } });
  expect(analysis.students.map(({ total }) => total)).toEqual([8, 2, 10]);
});

test("a tier with a comma in its name takes boundaries", async () => {
  const { id } = await open("11T");
  const rows = ["Student,Tier,Q1,Q2", "Max,,2,2", 'Ann,"Higher, set 1",2,2', 'Bob,"Higher, set 1",1,0', "Cy,Core,2,1"];
  const boundaries = formatBoundaries({ tier: "Higher, set 1", unit: "marks", grades: [{ grade: "9", from: 4 }] });
  const { analysis } = await host.uploadSheet(id, rows.join("\n"), { boundaries });
  expect(analysis.students.map(({ grade }) => grade)).toEqual(["9", "U", undefined]);
});

test("a preview that is more than one answer holds comes whole", async () => {
  const remark = "\\".repeat(450);
  const rows = Array.from({ length: 1300 }, (_, n) => `s${n},${n % 3},${remark},${remark},${remark}`);
  const { grids } = await host.previewSheet((await open("11L")).id, ["Student,Q1,A,B,C", ...rows].join("\n"));
  expect(JSON.stringify(grids).length).toBeGreaterThan(LIMITS.pageBytes);
  expect(grids[0].rows.map(({ cells }) => cells.join()).slice(1)).toEqual(rows);
});
