import { mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { readStandards } from "../../../formats/standards/index.ts";
import { isStandardsPath } from "../../../formats/standards/paths.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { itemResult, lines, qtiResult } from "./fixtures.ts";

const scratch = scratchFolder();
const read = (text) => readStandards(scratch.write("result.xml", text));
const items = [
  itemResult("Q1", 30, { score: 0, duration: "PT30S", answer: ["A"] }),
  itemResult("Q1", 130, { score: 1, duration: "PT40,5S", answer: ["B", "C"] }),
  itemResult("Q2", 100, {
    score: 0,
    duration: 65,
    answer: ["PRIVATE"],
    type: "string",
    status: "pendingExternalScoring",
  }),
  itemResult("Q3", 140, { score: 0, duration: 4, answer: [""] }),
  itemResult("Q4", 141, { score: 0, status: "initial" }),
];
const result = qtiResult("0042", items);

test.each(["v2p1", "v2p2", "v3p0"])("a %s result gives visits and the last final marks", async (version) => {
  const { attempts, notes } = await read(qtiResult("0042", items, version));
  expect(attempts).toMatchObject([{ student: "0042", test: "algebra", attempt: "spring" }]);
  expect(attempts[0].marks).toEqual({ Q1: 1, Q3: 0 });
  expect(lines(attempts[0])).toEqual([
    ...["Q1 enter 0", "Q1 choose:A 30", "Q1 leave 30", "Q2 enter 35", "Q2 answer 100", "Q2 leave 100"],
    ...["Q1 enter 119.5", "Q1 choose:B 130", "Q1 choose:C 130", "Q1 leave 130"],
    ...["Q3 enter 136", "Q3 skip 140", "Q3 leave 140"],
  ]);
  expect(notes).toEqual([expect.stringContaining("not final"), expect.stringContaining("never opened")]);
});

test("a prefix, a byte-order mark and Windows line ends change nothing", async () => {
  const prefixed = result.replace(/<(\/?)(?=\w)/g, "<$1qti:").replace("xmlns=", "xmlns:qti=");
  expect(await read(`\uFEFF${prefixed.replaceAll("\n", "\r\n")}`)).toEqual(await read(result));
});

test("a folder is read at any depth, copies count once, and an unnamed student takes the file's name", async () => {
  mkdirSync(scratch.path("class/late"), { recursive: true });
  expect(await isStandardsPath(scratch.path("class"))).toBe(false);
  scratch.write("class/a.xml", result);
  scratch.write("class/late/a copy.XML", result);
  scratch.write("class/late/0043.xml", result.replace(' sourcedId="0042"', ""));
  for (const other of ["imsmanifest.xml", "._a.xml", "notes.txt"]) scratch.write(`class/${other}`, "not a result");
  const { attempts } = await readStandards(scratch.path("class"));
  const [expected] = (await read(result)).attempts;
  expect(attempts).toEqual([expected, { ...expected, student: "0043" }]);
});

const entities = Array.from({ length: 9 }, (_, n) => `<!ENTITY e${n + 1} "${`&e${n};`.repeat(10)}">`).join("");
const withDoctype = (declarations, use) =>
  result.replace("?>", `?><!DOCTYPE assessmentResult [${declarations}]>`).replace("PRIVATE", use);
const nested = (depth) => result.replace("PRIVATE", "<a>".repeat(depth) + "</a>".repeat(depth));

test.each([
  ["expanding entities", withDoctype(`<!ENTITY e0 "x">${entities}`, "&e9;"), "DOCTYPE"],
  ["an external entity", withDoctype(`<!ENTITY e SYSTEM "${scratch.write("other.txt", "x")}">`, "&e;"), "DOCTYPE"],
  ["an undeclared entity", result.replace("PRIVATE", "&e;"), "not well-formed"],
  ["deep nesting", nested(100), "nested over 64 deep"],
  ["very deep nesting", nested(200_000), "nested over 64 deep"],
  ["a file cut short", result.slice(0, 600), /not well-formed XML: .*line \d+/],
  ["an empty file", "", "not well-formed"],
  ["another document", "<assessmentItem/>", "root element is assessmentItem"],
  ["no namespace", result.replace(/ xmlns=".*?"/, ""), "no namespace"],
  ["another version", qtiResult("0042", items, "v1p2"), "not that of QTI 2.x or 3"],
  ["no context", result.replace(/<context.*context>/, ""), "no context element"],
  [
    "a score in words",
    qtiResult("0042", [itemResult("Q1", 0, { score: "one" })]),
    "itemResult 1, SCORE: expected a number",
  ],
])("%s is refused with its cause", async (_, text, cause) => {
  await expect(read(text)).rejects.toThrow(cause);
});
