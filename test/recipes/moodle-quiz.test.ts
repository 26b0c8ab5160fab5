import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { expect, test } from "vitest";
import { simulate } from "../../training/simulate/index.ts";
import { launchChromium } from "../support/chromium.ts";
import { cliArguments } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

const scratch = scratchFolder();
const { attempts, items } = simulate({ students: 150, items: 6, minutes: Number.POSITIVE_INFINITY });
const totalOf = ({ marks }) => Object.values(marks).reduce((sum, mark) => sum + mark, 0);

/** Simulated marks in the layout of Moodle's Grades report. */
function gradesReport(cohort) {
  const maximum = items.reduce((sum, item) => sum + item.maximum, 0);
  const columns = [
    "Last name",
    "First name",
    "Email address",
    "Status",
    "Started",
    "Completed",
    "Duration",
    `Grade/${maximum}.00`,
  ];
  const rows = cohort.map((attempt) => [
    ...[attempt.student, "Student", `${attempt.student}@school.example`, "Finished"],
    ...["2 March 2026 9:00 AM", "2 March 2026 9:20 AM", "20 mins", totalOf(attempt).toFixed(2)],
    ...items.map(({ id }) => attempt.marks[id].toFixed(2)),
  ]);
  const average = ["Overall average", "", "", "", "", "", "", "3.00", ...items.map(() => "0.50")];
  return stringify([[...columns, ...items.map((item, n) => `Q. ${n + 1} /${item.maximum}.00`)], ...rows, average], {
    bom: true,
  });
}

test("two Moodle exports give a report, and abilities that follow the marks", async () => {
  const thisYear = attempts.slice(120);
  scratch.write("last-year.csv", gradesReport(attempts.slice(0, 120)));
  scratch.write("this-year.csv", gradesReport(thisYear));
  const script = `cli=("$@"); workings() { "\${cli[@]}" "$@"; }\n${readFileSync("examples/recipes/moodle-quiz.sh", "utf8")}`;
  await promisify(execFile)("bash", ["-ec", script, "bash", process.execPath, ...cliArguments], {
    cwd: scratch.folder,
  });

  const estimates = parse(readFileSync(scratch.path("estimates.csv")), { columns: true, bom: true });
  expect(estimates).toHaveLength(thisYear.length);
  const ranked = thisYear.toSorted((a, b) => totalOf(a) - totalOf(b));
  const abilityOf = ({ student }) => Number(estimates.find((row) => row.student.includes(student)).ability);
  expect(abilityOf(ranked.at(-1)) - abilityOf(ranked[0])).toBeGreaterThan(1);

  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(`file://${scratch.path("report.html")}`);
    expect(await page.textContent("body")).toContain(thisYear[0].student);
  } finally {
    await browser.close();
  }
});
