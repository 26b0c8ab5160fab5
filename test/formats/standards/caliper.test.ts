import { expect, test } from "vitest";
import { readStandards } from "../../../formats/standards/index.ts";
import { scratchFolder } from "../../support/scratch.ts";
import {
  at,
  caliper,
  caliperEvent,
  caliperItem,
  envelope,
  itemIri,
  lines,
  STUDENT,
  sittingIri,
  TEST,
} from "./fixtures.ts";

const scratch = scratchFolder();
const read = (value) => readStandards(scratch.write("events.json", JSON.stringify(value)));
const choose = (value) => ({ type: "MultipleChoiceResponse", value });
const sitting = [
  caliper.begin(0),
  caliper.skip("Q1", 5),
  caliper.start("Q2", 6),
  caliper.complete("Q2", 20, choose("C")),
  caliper.complete("Q3", 60, {
    type: "FillinBlankResponse",
    values: ["PRIVATE"],
    startedAtTime: at(25),
    endedAtTime: at(60),
  }),
  caliper.grade("Q2", 900, 0),
  caliper.grade("Q3", 901, 2),
];

test.each(["v1p1", "v1p2"])("a %s envelope becomes one attempt, with the marks of its assignee", async (version) => {
  const { attempts } = await read(envelope(sitting, `http://purl.imsglobal.org/ctx/caliper/${version}`));
  expect(attempts).toMatchObject([{ student: STUDENT, test: TEST, attempt: sittingIri(1) }]);
  expect(lines(attempts[0])).toEqual([
    ...["Q1 skip 5", "Q1 leave 5", "Q2 enter 6", "Q2 choose:C 20", "Q2 leave 20"],
    ...["Q3 enter 25", "Q3 answer 60", "Q3 leave 60"],
  ]);
  expect(attempts[0].marks).toEqual({ [itemIri("Q2")]: 0, [itemIri("Q3")]: 2 });
  expect(JSON.stringify(attempts)).not.toContain("PRIVATE");
});

test("bare events, reversed envelopes and repeats give the same attempt", async () => {
  const { attempts } = await read(sitting);
  expect((await read([...sitting, ...sitting].reverse().map((one) => envelope([one])))).attempts).toEqual(attempts);
});

test("a skip joins the retake that was under way", async () => {
  const { attempts } = await read([
    caliper.skip("Q1", 5),
    caliper.skip("Q2", 2005),
    caliper.begin(2000, 2),
    caliper.begin(0),
  ]);
  expect(attempts.map((one) => [one.attempt, lines(one)[0]])).toEqual([
    [sittingIri(1), "Q1 skip 5"],
    [sittingIri(2), "Q2 skip 2005"],
  ]);
});

test("a changed response under the same IRI keeps both values", async () => {
  const { attempts } = await read([caliper.complete("Q1", 5, choose("A")), caliper.complete("Q1", 9, choose("B"))]);
  expect(lines(attempts[0]).filter((line) => line.includes("choose"))).toEqual(["Q1 choose:A 5", "Q1 choose:B 9"]);
});

test("IRIs are resolved against entities described elsewhere", async () => {
  const grade = caliper.grade("Q1", 50, 1);
  const { attempts, notes } = await read(
    envelope([
      caliperEvent("NavigationEvent", "NavigatedTo", 3, { actor: STUDENT, object: itemIri("Q1") }),
      { ...grade, object: grade.object.id, generated: grade.generated.id },
      { id: TEST, type: "Assessment", items: [itemIri("Q1")] },
      { ...grade.object, assignable: itemIri("Q1") },
      grade.generated,
    ]),
  );
  expect(attempts).toMatchObject([{ test: TEST, attempt: sittingIri(1), marks: { [itemIri("Q1")]: 1 } }]);
  expect(lines(attempts[0])).toEqual(["Q1 enter 3"]);
  expect(notes.join()).toContain("3 records: a description of an entity");
});

test("a grade for the whole test is no item's mark", async () => {
  const { attempts, notes } = await read({ ...caliper.grade("Q1", 9, 30), object: caliper.begin(0).generated });
  expect(attempts).toEqual([]);
  expect(notes.join()).toContain("a score for a whole test");
});

test("other versions, missing fields and deep nesting are refused", async () => {
  await expect(read(envelope([], "http://purl.imsglobal.org/ctx/caliper/v1/Context"))).rejects.toThrow("1.1 and 1.2");
  await expect(read(envelope([{ ...sitting[1], eventTime: undefined }]))).rejects.toThrow(
    "entry 1, eventTime: missing",
  );
  const deep = Array.from({ length: 500 }).reduce((isPartOf) => ({ ...caliperItem("Q1"), isPartOf }), TEST);
  await expect(read({ ...sitting[1], object: deep })).rejects.toThrow("nested over 32 deep");
});
