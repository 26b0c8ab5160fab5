import { createRequire } from "node:module";
import { range } from "d3-array";
import { build } from "esbuild";
import { unzipSync } from "fflate";
import readXlsxFile from "read-excel-file/universal";
import { afterAll, expect, it } from "vitest";
import { analyseCohort } from "../../analysis/analyse.ts";
import { simulatedChoices } from "../../bench/choices.ts";
import { parseBoundaries } from "../../core/cohort/boundaries.ts";
import { readMarks } from "../../formats/marks/read.ts";
import { csvText } from "../../formats/table/write.ts";
import { cohortReport, MAX_STUDENT_PAGES } from "../../reports/cohort/report.ts";
import { cohortWorkbook } from "../../reports/cohort/workbook.ts";
import { loadOnnxRuntime } from "../../runtime/onnx.ts";
import { analyse, mockRows, sheetOf } from "../analysis/support.ts";
import { launchChromium } from "../support/chromium.ts";

const HOSTILE = `=1+1"><img src=x onerror=alert(1)>`;
const boundaries = [parseBoundaries("7=34,5=26,4=18")];
const rows = mockRows({
  students: 16,
  shift: ({ index }, { topic }) => (index === 1 ? (topic === "Algebra" ? -6 : 3) : 0),
});
const earlier = await sheetOf(rows);
rows[0][2] = rows[2][2] = rows[3][0] = rows[3][1] = HOSTILE;
rows[5].fill("ABS", 2);
rows[6].fill("", 2);
rows[7][3] = "";
rows[8][4] = HOSTILE;
const analysis = await analyse(rows, { title: HOSTILE, boundaries, earlier });
const browser = await launchChromium();
afterAll(() => browser.close());

async function open(html) {
  const page = await browser.newPage();
  await page.setContent(html);
  return page;
}

it("passes axe's checks, keeps users' text as text, and has no broken link", async () => {
  const page = await open(cohortReport(analysis));
  expect(await page.locator("h1").textContent()).toBe(HOSTILE);
  expect(await page.locator("img, script, link").count()).toBe(0);
  expect(await page.locator("body").textContent()).not.toMatch(/NaN|undefined|null|Infinity|\[object/);
  const broken = await page.$$eval(
    "a",
    (links) => links.filter((link) => !document.getElementById(link.hash.slice(1))).length,
  );
  expect(broken).toBe(0);
  await page.evaluate(createRequire(import.meta.url)("axe-core").source);
  const { violations } = await page.evaluate("axe.run()");
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
});

it("shows who chose what, accessibly and on a phone, in the report and the workbook", async () => {
  const answers = simulatedChoices(200, 12, 102);
  const trueKey = answers[1][1];
  answers[1][1] = trueKey === "A" ? "B" : "A";
  const quiz = await analyse(answers);
  const page = await open(cohortReport(quiz));
  expect(await page.locator("#options table").count()).toBe(12);
  expect(await page.locator(".in-short").textContent()).toContain(`Check the key of Q1 (${trueKey} looks right)`);
  await page.evaluate(createRequire(import.meta.url)("axe-core").source);
  expect((await page.evaluate("axe.run('#options')")).violations).toEqual([]);
  await page.setViewportSize({ width: 360, height: 900 });
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(360);
  const sheets = await readXlsxFile(await cohortWorkbook(quiz));
  expect(sheets.find(({ sheet }) => sheet === "Choices").data.slice(1)).toEqual(answers.slice(2));
});

it("leads with what to reteach and who needs what, and gives each student a page of their own", async () => {
  const page = await open(cohortReport(analysis));
  expect((await page.locator("h2").allTextContents()).slice(0, 2)).toEqual(["What to reteach", "Who needs what"]);
  expect(await page.locator("#needs tr", { hasText: "Algebra" }).textContent()).toContain("s1 (11B)");
  expect(await page.locator("article").count()).toBe(16);
  const own = await page.locator("#student-2").innerText();
  expect(own).toMatch(/Work on\s*Algebra: 0 out of 12/);
  expect(new Set(own.match(/\bs\d+/g))).toEqual(new Set(["s1"]));
});

it("fits a printed page and a phone without running off the side", async () => {
  const page = await open(cohortReport(analysis));
  for (const [media, width] of [
    ["print", 688],
    ["screen", 360],
  ]) {
    await page.emulateMedia({ media });
    await page.setViewportSize({ width, height: 900 });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
  }
});

it.each([
  ["three papers of 38 questions", 3, 38, (number) => `${number}`],
  ["four papers with long headings", 4, 12, (number) => `Question on ratio ${number}`],
  ["one paper of 200 questions", 1, 200, (number) => `${number}`],
])("prints each student on one sheet, with %s", async (_, papers, questions, heading) => {
  const files = range(papers).map((sitting) => {
    const shift = ({ index }, { id }) => (index === 0 ? (id % 20 < 3 ? -9 : 4) : 0);
    const paper = mockRows({ students: 6, questions, sitting, shift });
    paper[0] = paper[0].map((cell, column) => (column < 2 ? cell : heading(cell)));
    paper[2] = paper[2].map((cell, column) =>
      column < 2 ? cell : `Fractions, decimals and percentages ${(column - 1) % 20}`,
    );
    paper[4].fill("", -3);
    return { name: `Paper ${sitting + 1}.csv`, content: Buffer.from(csvText(paper)) };
  });
  const sheet = await readMarks(files);
  const options = { earlier: sheet, boundaries: [parseBoundaries("9=80%,8=70%,7=60%,6=50%,5=45%,4=40%,3=35%,2=30%")] };
  const page = await open(cohortReport(await analyseCohort(sheet, await loadOnnxRuntime(), options)));
  await page.addStyleTag({ content: "body > header, main > :not(#students) { display: none }" });
  const pdf = await page.pdf({ format: "Letter" });
  expect(pdf.toString("latin1").match(/\/Type \/Page\b/g)).toHaveLength(6);
});

it("stays small for a large cohort, says where the students went, and brings back a class", async () => {
  const large = await analyse(mockRows({ students: MAX_STUDENT_PAGES + 20 }));
  const whole = cohortReport(large);
  expect(whole.length).toBeLessThan(200_000);
  expect(whole).toContain("are in the workbook");
  expect(cohortReport(large, { classes: ["11a"] }).match(/<article/g)).toHaveLength(130);
  expect(() => cohortReport(large, { classes: ["12"] })).toThrow(/The classes are 11A, 11B/);
});

it("names nobody from another class when one is chosen", async () => {
  const page = await open(cohortReport(analysis, { classes: ["11A"] }));
  const named = (await page.locator("body").innerText()).match(/\bs\d+\b/g);
  expect(new Set(named)).toEqual(new Set(["s4", "s8", "s12"]));
});

it("leads one class's report with that class's own list", async () => {
  const page = await open(cohortReport(analysis, { classes: ["11B"] }));
  const own = analysis.groups.find(({ group }) => group === "11B").reteach;
  expect(await page.locator(".wk-ranked li > div > strong + span").allTextContents()).toEqual(
    own.map(({ reason }) => reason),
  );
});

it("writes a workbook with the same figures, no formulas, and marks that read back", async () => {
  const content = await cohortWorkbook(analysis);
  const sheets = Object.fromEntries((await readXlsxFile(content)).map(({ sheet, data }) => [sheet, data]));
  const column = (sheet, heading) => sheets[sheet].slice(1).map((row) => row[sheets[sheet][0].indexOf(heading)]);
  expect(column("Students", "Student")[0]).toBe(HOSTILE);
  expect(column("Students", "Total")).toEqual(analysis.students.map(({ total }) => total));
  expect(column("Questions", "Facility")).toEqual(analysis.questions.map(({ facility }) => facility));
  expect(Object.values(unzipSync(content)).some((part) => Buffer.from(part).includes("<f>"))).toBe(false);
  const again = await readMarks([{ name: "report.xlsx", content }], { sheets: ["Marks"] });
  expect(again.students.map(({ marks }) => marks)).toEqual(analysis.students.map(({ marks }) => marks));
});

it("writes a workbook in the host's wording, with tabs that Excel can open whatever they are called", async () => {
  const wording = {
    "workbook.tab.summary": "Élèves",
    "workbook.tab.students": "élèves",
    "workbook.tab.marks": "Notes <a/b>",
    "workbook.student": "Élève",
  };
  const sheets = await readXlsxFile(await cohortWorkbook(analysis, { wording }));
  const names = sheets.map(({ sheet }) => sheet);
  expect(names).toEqual(expect.arrayContaining(["Élèves", "élèves 3", "Notes <a b>"]));
  expect(sheets[2].data[0][0]).toBe("Élève");
});

it("draws its charts inside a dashboard's own page", async () => {
  const { outputFiles } = await build({
    entryPoints: ["reports/index.ts"],
    bundle: true,
    write: false,
    globalName: "reports",
  });
  const page = await open("<div id=panel></div>");
  await page.addScriptTag({ content: outputFiles[0].text });
  await page.evaluate((shown) => {
    const charts = [reports.distributionChart, reports.reteachList, reports.classGrid];
    document.getElementById("panel").innerHTML = charts.map((chart) => chart(shown)).join("");
  }, analysis);
  expect(await page.locator("svg rect").count()).toBe(analysis.summary.distribution.length);
  expect(await page.locator(".wk-ranked li").count()).toBe(analysis.reteach.length);
  expect(await page.locator("img").count()).toBe(0);
});
