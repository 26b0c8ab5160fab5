import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { readAttempts } from "../../formats/logs/read.ts";
import { readBank } from "../../formats/marks/bank.ts";
import { startSite } from "../functions/standards/server.ts";
import { KEYS } from "../support/api.ts";
import { workings } from "../support/cli.ts";

const { url, host, scratch } = await startSite();

test("an export reads back whatever the names, and leaves no other test's file in its way", async () => {
  const marks = { ability: 1, essay: 12 };
  const students = [" 42", "42", "NA"];
  for (const student of students) {
    const { id } = await host.startAttempt({ test: "mock", student });
    await host.appendEvents(id, { stream: "a", events: [{ item: "ability", action: "go", seq: 0, time: 1.8e12 }] });
    await host.updateAttempt(id, { marks, ability: 0.5 });
  }
  scratch.write("covariates.csv", "student,age\n42,15");
  const env = { ...process.env, WORKINGS_API_KEY: KEYS.north, WORKINGS_URL: url };
  const { code, stderr } = await workings(["export", "--test", "mock", "--out", scratch.folder], { env });
  expect(code, stderr).toBe(0);
  expect(readdirSync(scratch.folder).filter((name) => name.startsWith("cov"))).toEqual(["covariates.csv.earlier"]);
  const { attempts } = await readAttempts({ logs: scratch.path("logs.csv"), outcomes: scratch.path("outcomes.csv") });
  expect(attempts.map(({ student }) => student).sort()).toEqual(students);
  for (const attempt of attempts) expect(attempt).toMatchObject({ marks, ability: 0.5, events: [{ item: "ability" }] });
});

test("a bank's export has every test on it, and its table", async () => {
  const items = [{ item: "=Q1", max: 2, topic: "a, b", key: "A|C", version: "2", retired: true }];
  await host.putBank("maths", items);
  for (const test of ["autumn", "spring"]) {
    await host.putTest({ test, bank: "maths" });
    await host.updateAttempt((await host.startAttempt({ test, student: "42" })).id, { marks: { "=Q1": 2 } });
  }
  const env = { ...process.env, WORKINGS_API_KEY: KEYS.north, WORKINGS_URL: url };
  const { code, stderr } = await workings(["export", "--bank", "maths", "--out", scratch.path("bank")], { env });
  expect(code, stderr).toBe(0);
  expect(await readBank(scratch.path("bank", "bank.csv"))).toEqual(items);
  const { attempts } = await readAttempts({
    logs: scratch.path("bank", "logs.csv"),
    outcomes: scratch.path("bank", "outcomes.csv"),
  });
  const sat = { student: "42", marks: { "=Q1": 2 }, versions: { "=Q1": "2" } };
  expect(attempts.sort((a, b) => a.test.localeCompare(b.test))).toMatchObject([
    { ...sat, test: "autumn" },
    { ...sat, test: "spring" },
  ]);
});
