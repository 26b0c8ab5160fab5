import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { simulate } from "../../training/simulate/index.ts";
import { workings } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

const scratch = scratchFolder();
const rowsOf = (name, options = {}) => parse(readFileSync(scratch.path("data", name)), { columns: true, ...options });

test("writes the library's simulation, over an earlier one, and says that it is simulated", async () => {
  await workings(["simulate", "--out", scratch.path("data"), "--students", "3"]);
  const { code, stderr } = await workings(["simulate", "--out", scratch.path("data"), "--students", "250"]);
  expect([code, stderr]).toEqual([0, expect.stringContaining("The data is simulated")]);
  const { attempts, truth } = simulate({ students: 250 });
  expect(rowsOf("logs.csv").map(({ action }) => action)).toEqual(
    attempts.flatMap((a) => a.events.map((e) => e.action)),
  );
  const marks = attempts.map((attempt) => String(attempt.marks.Q10 ?? ""));
  expect(rowsOf("outcomes.csv").map(({ Q10 }) => Q10)).toEqual(marks);
  expect(rowsOf("marks.csv", { from_line: 2 }).map(({ Q10 }) => Q10)).toEqual(["3", "Algebra", ...marks]);
  expect(Number(rowsOf("truth.csv")[249].ability)).toBeCloseTo(truth[249].ability, 3);
});

test("leaves real files alone", async () => {
  const real = scratch.write("marks.csv", "student,Q1\n1,2\n");
  const { code, stderr } = await workings(["simulate", "--out", scratch.folder]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("marks.csv that is not from a simulation")]);
  expect(readFileSync(real, "utf8")).toBe("student,Q1\n1,2\n");
});
