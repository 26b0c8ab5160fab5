/** Records shaped as H5P, Moodle's logstore_xapi and TAO write them. */
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readStandards } from "../../../formats/standards/index.ts";
import { groupByAttempt, noParsedStatements } from "../../../formats/standards/parsed-statements.ts";
import { layOutVisits } from "../../../formats/standards/visits.ts";
import { readXapi } from "../../../formats/standards/xapi.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { at, itemResult, lines, qtiResult, statement } from "./fixtures.ts";

const scratch = scratchFolder();
const read = (value) => readStandards(scratch.write("statements.json", JSON.stringify(value)));

describe("H5P", () => {
  const CONTENT = "https://lms.example/h5p/3";
  const idOf = (part) => (part ? `${CONTENT}?subContentId=${part}` : CONTENT);
  const sent = (verb, part, seconds, { library = "MultiChoice", parent = "", result = undefined } = {}) => ({
    timestamp: at(seconds),
    actor: { mbox: "mailto:s1@lms.example" },
    verb: { id: `http://adlnet.gov/expapi/verbs/${verb}` },
    object: { id: idOf(part), definition: result && { interactionType: "choice" } },
    context: {
      contextActivities: {
        category: [{ id: `http://h5p.org/libraries/H5P.${library}-1.16` }],
        parent: part ? [{ id: idOf(parent) }] : undefined,
      },
    },
    result,
  });
  const answered = (part, seconds, sinceShown, { parent = "", response = "1" } = {}) =>
    sent("answered", part, seconds, {
      parent,
      result: { response, completion: true, score: { raw: 0, max: 2 }, duration: `PT${sinceShown}S` },
    });
  const logOf = async (statements) => {
    const { attempts } = await read(statements);
    expect(attempts).toHaveLength(1);
    return lines(attempts[0]).map((line) => line.replace("3?subContentId=", ""));
  };

  test("a retry's duration runs from the first showing, and moves no answer", async () => {
    expect(
      await logOf([answered("a", 10, 10), answered("a", 25, 25), answered("b", 30, 5), answered("a", 42, 42)]),
    ).toEqual([
      ...["a enter 0", "a choose:1 10", "a choose:1 25", "a leave 25"],
      ...["b enter 25", "b choose:1 30", "b leave 30", "a enter 30", "a choose:1 42", "a leave 42"],
    ]);
  });

  test("untyped statements are actions on questions, and not on the sets that hold them", async () => {
    const statements = [
      sent("attempted", "", 0, { library: "Column" }),
      sent("attempted", "set", 2, { library: "QuestionSet" }),
      sent("attempted", "a", 4, { parent: "set" }),
      sent("interacted", "a", 6, { parent: "set" }),
      sent("interacted", "", 7, { library: "SingleChoiceSet" }),
      answered("a", 9, 5, { parent: "set" }),
      sent("attempted", "b", 12),
    ];
    expect(await logOf(statements)).toEqual(["a enter 4", "a interacted 6", "a choose:1 9", "a leave 9", "b enter 12"]);
    const { attempts, items } = await read(statements);
    expect([attempts[0].test, items]).toEqual([CONTENT, [{ id: idOf("a"), max: 2 }]]);
  });

  test("work after the whole content is completed is a retake, whichever batch it comes in", async () => {
    const completed = (seconds) => sent("completed", "", seconds, { library: "QuestionSet" });
    const first = [answered("a", 10, 10), completed(20), answered("b", 20.2, 10)];
    const second = [answered("a", 100, 5), completed(110)];
    const { attempts } = await read([...second, ...first]);
    expect(attempts.map(({ marks }) => Object.keys(marks).length).sort()).toEqual([1, 2]);

    const parsed = noParsedStatements();
    readXapi(second, parsed);
    const owner = { student: "s1@lms.example", test: CONTENT };
    const later = groupByAttempt(parsed.statements, [{ owner, start: 0, ends: [Date.parse(at(20)) / 1000] }]);
    expect(later.map(({ owner }) => owner.attempt)).toEqual(attempts.flatMap(({ attempt }) => attempt ?? []));
  });

  test("questions on one page open together, and each gets only its own time", async () => {
    const statements = [
      sent("attempted", "a", 0),
      sent("attempted", "b", 0.01),
      answered("a", 8, 8),
      answered("b", 20, 20, { response: "" }),
    ];
    expect(await logOf(statements)).toEqual([
      "a enter 0",
      "a choose:1 8",
      "a leave 8",
      "b enter 8",
      "b skip 20",
      "b leave 20",
    ]);
  });

  test("a question that stands alone keeps its actions", async () => {
    expect(await logOf([sent("interacted", "", 3), answered("", 5, 5)])).toEqual([
      "3 enter 0",
      "3 interacted 3",
      "3 choose:1 5",
      "3 leave 5",
    ]);
  });
});

test("whatever the durations, times never fall, and a record with a moment of its own keeps it", () => {
  const record = fc.record(
    {
      item: fc.constantFrom("a", "b", "c"),
      action: fc.constantFrom("answer", "interacted"),
      gap: fc.constantFrom(0, 0.25, 2, 30),
      duration: fc.nat(100),
    },
    { requiredKeys: ["item", "action", "gap"] },
  );
  fc.assert(
    fc.property(fc.array(record, { minLength: 2 }), (drawn) => {
      let time = 0;
      const records = drawn.map(({ gap, action, ...rest }) => {
        time += gap;
        return { ...rest, actions: [action], time };
      });
      const events = layOutVisits(records).filter((event) => event.time !== undefined);
      expect(events.map((event) => event.time)).toEqual(events.map((event) => event.time).sort((a, b) => a - b));
      const own = events.filter(({ action }) => !["enter", "leave"].includes(action));
      for (const [index, event] of own.entries()) {
        if ((drawn[index + 1]?.gap ?? 2) >= 2) expect(event.time).toBe(records[index].time);
      }
    }),
    { numRuns: 300 },
  );
});

test.each([
  ["a right answer with no ASCII letters", { response: "", success: true, completion: true }, ">", "answer"],
  ["a wrong one", { response: "", success: false, completion: true }, "да", "answer"],
  ["two options with one id", { response: "x-2", success: false }, "x > 2", "answer"],
  ["no answer", { response: "", success: false, completion: false }, undefined, "skip"],
  ["no answer, from an older release", { response: "", success: false, completion: true }, "", "skip"],
])("Moodle: %s", async (_, result, copy, action) => {
  const extensions = { "http://learninglocker.net/xapi/cmi/choice/response": copy };
  const definition = { interactionType: "choice", choices: [{ id: "x-2" }, { id: "x-2" }, { id: "" }] };
  const { attempts } = await read(statement("answered", "Q1", 0, { definition, result: { ...result, extensions } }));
  expect(lines(attempts[0])).toEqual([`Q1 ${action} 0`]);
});

test("TAO quotes the values of a list, and names the sitting in place of the test", async () => {
  const items = [
    itemResult("Q1", 10, { answer: ["<![CDATA['c_1']]>", "<![CDATA[ 'c_2']]>"] }),
    itemResult("Q2", 20, { answer: ["<![CDATA[<>]]>"] }),
  ];
  const text = qtiResult("i1", items, "v2p1")
    .replace('"algebra"', '"rdf#i77"')
    .replace(/<sessionId.*?\/>/, "");
  const [attempt] = (await readStandards(scratch.write("tao.xml", text))).attempts;
  expect(lines(attempt)).toEqual(["Q1 choose:c_1 10", "Q1 choose:c_2 10", "Q2 skip 20"]);
  expect([attempt.test, attempt.attempt]).toEqual([undefined, "rdf#i77"]);
});
