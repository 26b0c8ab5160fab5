import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { scoreFiles } from "../../batch/score-files.ts";
import { readAttempts } from "../../formats/logs/read.ts";
import { logsCsv, outcomesCsv } from "../../formats/logs/write.ts";
import { saveBundle } from "../../runtime/bundle-folder.ts";
import { smallBundle } from "../support/bundle.ts";
import { cliArguments, workings } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

const { path, write, folder } = scratchFolder();
const textOf = (name) => readFileSync(path(name), "utf8");
const score = (...args) => workings(["score", "model", ...args], { cwd: folder });
let [bundle, attempts] = [];

beforeAll(async () => {
  ({ bundle, attempts } = await smallBundle());
  await saveBundle(bundle, path("model"));
  const logs = [...logsCsv(attempts)].join("");
  write("logs.csv", logs);
  // A wide unused column makes the file large enough to be sharded without making it slow to score.
  const rows = logs.trim().split("\n");
  write("large.csv", rows.map((row, index) => `${row},${index ? "x".repeat(17e6 / rows.length) : "extra"}`).join("\n"));
});

test("prints an estimate for each attempt in the file's order, and notes apart", async () => {
  const { code, stdout, stderr } = await score("--logs", "logs.csv", "--format", "jsonl", "--minutes", "2");
  const estimates = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect([code, estimates.map(({ student }) => student)]).toEqual([0, attempts.map(({ student }) => student)]);
  expect(estimates[0]).toMatchObject({ model: bundle.id, pacing: { pEfficient: expect.any(Number) } });
  expect(stderr).toContain("Attempts: 150");
});

test("scores marks alone", async () => {
  const marks = write(
    "marks.csv",
    [...outcomesCsv(attempts.map(({ student, marks }) => ({ student, marks, events: [] })))].join(""),
  );
  await scoreFiles(bundle, { marks }, { out: path("marks.jsonl") });
  expect(JSON.parse(textOf("marks.jsonl").split("\n")[0]).ability.se).toBeLessThan(1);
});

test("takes marks from an outcomes table, and none of its labels", async () => {
  const scored = async (name, change) => {
    const outcomes = write(
      `${name}.csv`,
      [...outcomesCsv(attempts.map((attempt) => ({ events: [], ...change(attempt) })))].join(""),
    );
    await scoreFiles(bundle, { logs: path("logs.csv"), outcomes }, { out: path(`${name}.jsonl`) });
    return textOf(`${name}.jsonl`);
  };
  const plain = await scored("plain", ({ student, marks }) => ({ student, marks }));
  expect(await scored("labelled", ({ student, marks }) => ({ student, marks, ability: 3, efficient: true }))).toBe(
    plain,
  );
  expect(await scored("unmarked", ({ student }) => ({ student, ability: 3 }))).not.toBe(plain);
});

test("a bad row stops the run and writes nothing, unless rejected rows have a file", async () => {
  write("bad.csv", "student,item,action,time\na,Q1,enter,1\na,Q1,leave,soon\n");
  const stopped = await score("--logs", "bad.csv", "--out", "bad-out.csv");
  expect([stopped.code, existsSync(path("bad-out.csv"))]).toEqual([1, false]);
  expect(stopped.stderr).toMatch(/^workings: bad\.csv, line 3: "soon" in column "time"/);
  expect((await score("--logs", "bad.csv", "--out", "bad-out.csv", "--rejected", "rejected.csv")).code).toBe(0);
  expect(textOf("rejected.csv")).toMatch(/\nbad\.csv,3,/);
});

test("an attempt that the model refuses costs only its own estimate, unless it refuses them all", async () => {
  const logs = write("timeless.csv", "student,item,action,time\na,Q1,enter,1\na,Q1,leave,9\nb,Q1,enter,\n");
  const options = { out: path("timeless.jsonl"), minutes: 1 };
  const { messages } = await scoreFiles(bundle, { logs }, options);
  expect(messages).toContainEqual({ code: "attempts-unscored", values: { count: 1 } });
  expect(
    textOf("timeless.jsonl")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { student: "a", items: expect.anything() },
    { student: "b", warnings: [expect.stringMatching(/no times/)] },
  ]);
  write("timeless.csv", "student,item,action\na,Q1,enter\nb,Q1,enter\n");
  await expect(scoreFiles(bundle, { logs }, options)).rejects.toThrow(/no times/);
});

test("refuses a sheet or a bank whose stated maximum is not the model's", async () => {
  const marks = write("other.csv", "student,Q1,Q2\nMax marks,7,1\na,1,0\nb,0,1");
  await expect(scoreFiles(bundle, { marks }, { out: path("no.csv") })).rejects.toThrow(/Q1 is out of 7 here/);
  const options = { out: path("no.csv"), reading: { bank: [{ item: "Q1", max: 7 }] } };
  await expect(scoreFiles(bundle, { logs: path("logs.csv") }, options)).rejects.toThrow(/bank: Q1 is out of 7/);
});

test.each([
  [/nothing to score/, () => "student,item,action,time\n"],
  [/could not be read/, () => "student,item,action,time\na,Q1,enter,1\na,Q1,type,soon\na,Q1,leave,later\n"],
  [/another test/, () => textOf("logs.csv").replaceAll(",Q", ",R")],
])("refuses a useless file, even where rejected rows have a file: %s", async (reason, text) => {
  const options = { out: path("no.csv"), rejected: path("no-rejected.csv") };
  await expect(scoreFiles(bundle, { logs: write("useless.csv", text()) }, options)).rejects.toThrow(reason);
  expect(existsSync(path("no.csv"))).toBe(false);
});

test.each(["marks", "outcomes"])("refuses %s whose ids are spelt another way than the log's", async (role) => {
  const respelt = attempts.map(({ student, marks }) => ({ student: `x${student}`, marks, events: [] }));
  const file = write("respelt.csv", [...outcomesCsv(respelt)].join(""));
  for (const logs of [path("logs.csv"), path("large.csv")]) {
    await expect(scoreFiles(bundle, { logs, [role]: file }, { out: path("no.csv") })).rejects.toThrow(/must match/);
  }
  await expect(readAttempts({ logs: path("logs.csv"), [role]: file })).rejects.toThrow(/must match/);
});

test("a long run of refused attempts at the top of a file does not stop the rest", async () => {
  const untimed = Array.from({ length: 1500 }, (_, k) => `u${k},Q1,enter,\n`).join("");
  const logs = write("school.csv", `student,item,action,time\n${untimed}a,Q1,enter,1\na,Q1,leave,9\n`);
  const { messages } = await scoreFiles(bundle, { logs }, { out: path("school-out.csv"), minutes: 1, check: false });
  expect(messages).toContainEqual({ code: "attempts-unscored", values: { count: 1500 } });
});

test("two stray quotation marks cost one row, and not the students between them", async () => {
  const rows = textOf("logs.csv").split("\n");
  const withAction = (line, action) => rows[line].split(",").with(2, action).join(",");
  const logs = write("stray.csv", rows.with(5, withAction(5, '"oops')).with(900, withAction(900, '5"')).join("\n"));
  const options = { out: path("stray-out.csv"), rejected: path("stray-rejected.csv") };
  expect(await scoreFiles(bundle, { logs }, options)).toMatchObject({ attempts: attempts.length, rejected: 1 });
  expect(textOf("stray-rejected.csv")).toMatch(/,6,a quotation mark is opened/);
});

test("quoted files laid end to end, each with a byte-order mark, add no student", async () => {
  const file = (student) => `\ufeff"student","item","action"\n"${student}","Q1","enter"\n`;
  const logs = write("joined.csv", file("a") + file("b"));
  expect((await scoreFiles(bundle, { logs }, { out: path("joined-out.csv"), check: false })).attempts).toBe(2);
});

test("never writes over an input", async () => {
  await expect(scoreFiles(bundle, { logs: path("logs.csv") }, { out: path("logs.csv") })).rejects.toThrow(
    /overwritten/,
  );
});

describe("a large input", () => {
  beforeAll(() => scoreFiles(bundle, { logs: path("large.csv") }, { out: path("expected.csv"), threads: 1 }));

  test("gives the estimates that a small one does", async () => {
    await scoreFiles(bundle, { logs: path("logs.csv") }, { out: path("small.csv") });
    const cells = (name) => textOf(name).split("\n").sort().join().split(",");
    const close = (cell) => (/^-?\d+\.\d+$/.test(cell) ? expect.closeTo(Number(cell), 4) : cell);
    const value = (cell) => (/^-?\d+\.\d+$/.test(cell) ? Number(cell) : cell);
    expect(cells("expected.csv").map(value)).toEqual(cells("small.csv").map(close));
  });

  const linesOf = (name) => textOf(name).split("\n").sort();
  const stagesOf = async (files, options) => {
    const stages = new Set();
    await scoreFiles(bundle, files, { ...options, onProgress: (stage) => stages.add(stage) });
    return stages;
  };

  test.each([
    ["read in place where its students' rows stand together", "", (rows) => rows, 1],
    ["split in ranges where a student comes back at the very end", "", (rows) => [...rows.toSpliced(2, 1), rows[2]], 2],
    ["split whole where a cut falls inside a quoted cell", "\n", (rows) => rows, 2],
  ])("is %s, with the right line for a bad row", async (_, inner, reorder, threads) => {
    const wide = (row, index) => `${row},"${index ? "x".repeat(17e6 / rows.length) + inner : "extra"}"\r\n`;
    const rows = reorder(textOf("logs.csv").trim().split("\n"));
    const text = rows.map(wide).join("");
    const options = { out: path("cut.csv"), rejected: path("cut-rejected.csv"), threads };
    await scoreFiles(bundle, { logs: write("cut-logs.csv", `${text}last,Q1`) }, options);
    expect(linesOf("cut.csv")).toEqual(linesOf("expected.csv"));
    expect(textOf("cut-rejected.csv")).toContain(`cut-logs.csv,${text.split("\n").length},`);
  });

  test("that is read in place is joined to its students' marks, and to those of students with no log", async () => {
    const marked = [...attempts, { student: "unlogged", marks: { Q1: 1 } }].map(({ student, marks }) => ({
      student,
      marks,
      events: [],
    }));
    const outcomes = write("joined-marks.csv", [...outcomesCsv(marked)].join(""));
    const stages = await stagesOf({ logs: path("large.csv"), outcomes }, { out: path("joined.csv"), threads: 1 });
    await scoreFiles(bundle, { logs: path("logs.csv"), outcomes }, { out: path("joined-small.csv") });
    const fromMarks = (name) => linesOf(name).map((line) => [line.split(",")[0], line.split(",")[5]]);
    expect(stages).toContain("Finding each student's rows");
    expect(fromMarks("joined.csv")).toEqual(fromMarks("joined-small.csv"));
  });

  test("may have a short log whose title is longer than a piece", async () => {
    const title = "Exported by,Acme\nRegion,North\nSitting,January\n";
    const logs = write("titled.csv", `${title}student,item,action,time\na,Q1,enter,1\nb,Q1,enter,1\n`);
    const rows = Array.from({ length: 40 }, (_, row) => `s${row},1,${"x".repeat(17e6 / 40)}\n`);
    const outcomes = write("wide-marks.csv", `student,Q1,extra\n${rows.join("")}`);
    expect((await scoreFiles(bundle, { logs, outcomes }, { out: path("titled-out.csv") })).attempts).toBe(42);
  });

  test("that is rewritten while it is read in place is refused", async () => {
    const logs = write("moving.csv", textOf("large.csv"));
    const onProgress = (stage, done) => {
      if (stage === "Scoring" && done === 0) write("moving.csv", textOf("large.csv").replace(",Q1,", ",Q2,"));
    };
    await expect(scoreFiles(bundle, { logs }, { out: path("no.csv"), onProgress })).rejects.toThrow(/changed while/);
  });

  test("of another test is refused, and leaves no shards", async () => {
    const logs = write("large-other.csv", textOf("large.csv").replaceAll(",Q", ",R"));
    await expect(scoreFiles(bundle, { logs }, { out: path("no.csv"), threads: 1 })).rejects.toThrow(/another test/);
    expect(readdirSync(folder).filter((name) => name.includes("no.csv"))).toEqual([]);
  });

  test("goes on from the shards that a failed run finished", async () => {
    const [files, options] = [{ logs: path("large.csv") }, { out: path("resumed.csv"), threads: 1 }];
    const onProgress = (stage, done) => {
      if (stage === "Scoring" && done === 1) throw new Error("disk full");
    };
    await expect(scoreFiles(bundle, files, { ...options, onProgress })).rejects.toThrow("disk full");
    expect((await scoreFiles(bundle, files, options)).notes[0]).toMatch(/unfinished run/);
    expect(textOf("resumed.csv")).toBe(textOf("expected.csv"));
  });

  test("gives the same output after being killed, on two threads, and leaves no shards", async () => {
    const args = ["--logs", "large.csv", "--out", "killed.csv", "--threads", "2"];
    const child = spawn(process.execPath, [...cliArguments, "score", "model", ...args], { cwd: folder });
    const exited = once(child, "exit");
    child.stderr.on("data", (text) => String(text).includes("Scoring") && child.kill("SIGKILL"));
    await exited;
    expect((await score(...args)).code).toBe(0);
    expect(textOf("killed.csv")).toBe(textOf("expected.csv"));
    expect(readdirSync(folder).filter((name) => name.startsWith("."))).toEqual([]);
  });
});
