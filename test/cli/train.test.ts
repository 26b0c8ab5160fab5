import { existsSync, readdirSync, readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { workings } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

const scratch = scratchFolder();
const run = (line) => workings(line.split(" "), { cwd: scratch.folder });
const DATA = "--logs data/logs.csv --outcomes data/outcomes.csv --threads 1";

beforeAll(async () => {
  await run("simulate --students 80 --items 3 --out data");
  expect((await run(`train ${DATA} --group-column group --out model`)).stdout).toContain("linear baseline");
});

test("inspect shows the card, and the items as CSV", async () => {
  expect((await run("inspect model")).stdout).toMatch(/Calibration of pCorrect[\s\S]+Logs by item/);
  expect(JSON.parse((await run("inspect model --json")).stdout).logs.heldOut.byGroup.map(({ name }) => name)).toEqual([
    "A",
    "B",
  ]);
  expect(
    (await run("inspect model --items")).stdout
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(",")[0]),
  ).toEqual(["item", "Q1", "Q2", "Q3"]);
});

test("explain names the student and the estimate", async () => {
  const student = readFileSync(scratch.path("data/logs.csv"), "utf8").split("\n")[1].split(",")[0];
  const { stdout } = await run(`explain model --logs data/logs.csv --student ${student} --target Q2`);
  expect(stdout).toMatch(new RegExp(`pCorrect on Q2 for student ${student}[\\s\\S]+By action[\\s\\S]+choose:`));
});

test("evaluate gives logs' figures at chosen minutes, and compares the models of marks", async () => {
  const logs = JSON.parse((await run(`evaluate ${DATA} --minutes 1 --json`)).stdout);
  expect(logs.allItems.model.logLoss).toBeLessThan(logs.afterMinutes[0].allItems.flat.logLoss);
  expect((await run("evaluate --marks data/marks.csv --threads 1")).stdout).toMatch(/80 students[\s\S]+MCC/);
});

test("bad input names the file and line, with no stack trace and no bundle", async () => {
  scratch.write("bad.csv", "student,item,action,time\n1,Q1,enter,0\n1,Q1,leave,soon\n");
  const { code, stderr } = await run("train --logs bad.csv --outcomes data/outcomes.csv --out broken");
  expect(code).toBe(1);
  expect(stderr).toMatch(/bad\.csv.*line 3.*soon/);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(existsSync(scratch.path("broken"))).toBe(false);
});

test("train takes scores with no logs, and refuses logs that hold nothing", async () => {
  scratch.write("scores.csv", `student,Q1,Q2,Q3\n${[0, 1, 2, 3].map((k) => `${k},${k % 2},${k >> 1},1`).join("\n")}`);
  expect((await run("train --outcomes scores.csv --out scores")).stdout).toContain("Trained on 4 students");
  scratch.write("header.csv", "student,item,action\n");
  expect((await run("train --logs header.csv --outcomes scores.csv --out none")).stderr).toContain("hold no events");
});

test("train refuses a folder of the user's files before it starts", async () => {
  const before = readdirSync(scratch.path("data"));
  expect((await run(`train ${DATA} --out data`)).stderr).toContain("Choose a new or empty folder");
  expect(readdirSync(scratch.path("data"))).toEqual(before);
});
