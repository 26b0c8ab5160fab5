import { sum } from "d3-array";
import { describe, expect, it } from "vitest";
import { MARKS, MAXIMA, NAMES, QUESTIONS, RIGHT, TOTALS, table, typed } from "./six-questions.ts";
import { marks, maxima, read, totals } from "./support.ts";

const MOODLE = `
  Surname,First name,ID number,Email address,State,Started on,Completed,Time taken,Grade/10.00,Q. 1 /3.33,Q. 2 /3.33,Q. 3 /3.33
  One,A,,a@example.com,Finished,3 March 2026  1:03 PM,3 March 2026  1:09 PM,6 mins,10.00,3.33,3.33,3.33
  One,A,,a@example.com,Finished,12 February 2026  9:00 AM,12 February 2026  9:10 AM,10 mins,3.33,3.33,-,0.00
  One,A,,a@example.com,Finished,4 March 2026  1:03 PM,4 March 2026  1:09 PM,6 mins,6.67,3.33,3.33,0.00
  Two,B,0042,b@example.com,In progress,3 March 2026  1:03 PM,-,-,-,3.33,-,-
  Three,C,,c@example.com,Finished,3 March 2026  1:03 PM,3 March 2026  1:09 PM,6 mins,Not yet graded,3.33,Requires grading,0.00
  Overall average,,,,,,,,6.67,3.33,2.22,1.11`;

it("reads Moodle's grades report, taking each student's first finished attempt by its date", async () => {
  const sheet = await read(MOODLE);
  expect(maxima(sheet)).toBe("Q. 1/3.33 Q. 2/3.33 Q. 3/3.33");
  expect(totals(sheet)).toEqual({ "a@example.com": 3.33, "0042": null, "c@example.com": 3.33 });
  expect(marks(sheet)["a@example.com"]).toEqual([3.33, "blank", 0]);
  expect(sheet.students[0].name).toBe("A One");
  expect(sheet.issues).toMatchObject([{ cell: "K6" }]);
  expect(sheet.notes.join()).toMatch(/first finished attempt/);
});

it("takes the last or the best attempt when asked, with Moodle's own rounding of the total", async () => {
  expect((await read(MOODLE, { attempt: "last" })).students[0].total).toBe(6.67);
  expect((await read(MOODLE, { attempt: "best" })).students[0]).toMatchObject({ total: 10, outOf: 10 });
});

it("orders attempts alike when a spreadsheet has rewritten the dates", async () => {
  for (const date of [(day, month) => `${day}/${month}/26`, (day, month) => `${month}/${day}/26`]) {
    const text = MOODLE.replace(/(\d+) (March|February) 2026/g, (_, day, month) =>
      date(day, month === "March" ? 3 : 2),
    );
    expect(totals(await read(text))).toEqual(totals(await read(MOODLE)));
  }
});

it("reads Canvas's student analysis, whose answers may be numbers too", async () => {
  const sheet = await read(`
    name,id,sis_id,section,section_id,section_sis_id,submitted,attempt,501: What is the total?,1.0,502: Solve 2x = 6,2.0,503: Any comments?,0.0,n correct,n incorrect,score
    Student A,11,A1,Set 1,5,,2026-03-02 10:00:00 UTC,2,4,1.0,3,2.0,,0.0,2,0,3.0
    Student A,11,A1,Set 1,5,,2026-03-01 10:00:00 UTC,1,5,0.0,3,2.0,,0.0,1,1,2.0
    Student B,12,A2,Set 2,6,,2026-03-01 10:00:00 UTC,1,4,1.0,,,fine,0.0,1,0,1.0`);
  expect(maxima(sheet)).toBe("Q1/1 Q2/2");
  expect(sheet.questions[1].text).toBe("Solve 2x = 6");
  expect(marks(sheet)).toEqual({ 11: [0, 2], 12: [1, null] });
  expect(sheet.students[1]).toMatchObject({ name: "Student B", group: "Set 2" });
  expect(sheet.issues).toEqual([]);
});

it("reads Canvas's gradebook", async () => {
  const sheet = await read(`
    Student,ID,SIS User ID,SIS Login ID,Section,Task 1 (9001),Task 2 (9002),Assignments Current Score,Final Score
    ,,,,,Manual Posting,,,
    "    Points Possible",,,,,10.00,5.00,(read only),(read only)
    "One, A",11,A1,a,Set 1,7.00,EX,70,70
    "Two, B",12,A2,b,Set 1,4.00,5.00,60,60
    "Student, Test",13,,t,Set 1,,,,`);
  expect(maxima(sheet)).toBe("Task 1/10 Task 2/5");
  expect(marks(sheet)).toEqual({ 11: [7, null], 12: [4, 5] });
});

it("reads Gradescope's scores, where a blank is not graded yet", async () => {
  const sheet = await read(`
    First Name,Last Name,SID,Email,Sections,Total Score,Max Points,Status,Submission ID,Submission Time,Lateness (H:M:S),View Count,Submission Count,1: Pledge (0.0 pts),2.1: Total cost (2.5 pts),2.2: Area (3.0 pts)
    A,One,001,a@example.com,S1,4.5,5.5,Graded,91,2026-03-01 10:00:00 -0500,00:00:00,0,1,0.0,1.5,3.0
    B,Two,002,b@example.com,S1,,5.5,Missing,,,,,
    C,Three,,c@example.com,S2,2.0,5.5,Ungraded,93,2026-03-01 10:00:00 -0500,00:00:00,0,1,0.0,2.0,`);
  expect(maxima(sheet)).toBe("2.1/2.5 2.2/3");
  expect(marks(sheet)).toEqual({ "001": [1.5, 3], "002": [null, null], "c@example.com": [2, null] });
  expect(sheet.issues).toEqual([]);
});

const listed = ({ students }) => students.map(({ total }) => total);
const each = (cell) => QUESTIONS.map(cell).join();
const wording = (q) => `What is the value of ${"uvwxyz"[q]}?`;

it("reads Canvas's New Quizzes analysis", async () => {
  const head = `Name,ID,SISID,SectionIDs,SectionNames,SectionSISIDs,Submitted,ElapsedTime,Attempt,${each((q) => `ItemID,ItemType,${wording(q)},EarnedPoints,Status`)},NumberOfCorrect,NumberOfIncorrect,NoResponse,PointsPossible,OverallScore`;
  const row = (own, s) =>
    `${NAMES[s]},${4100 + s},S${s},77,Set 2,S2,2026-03-02 10:00:00 UTC,00:20:0${s},1,${each((q) => `${301 + q},choice,${typed(s, q)},${own[q]},Graded`)},${sum(RIGHT[s])},${6 - sum(RIGHT[s])},0,10,${TOTALS[s]}`;
  expect(listed(await read(table(head, row)))).toEqual(TOTALS);
});

it("marks Moodle's Responses report by its right answers", async () => {
  const head = `Last name,First name,Email address,Grade/6.00,${each((q) => `Question ${q + 1},Response ${q + 1},Right answer ${q + 1}`)}`;
  const row = (_, s) =>
    `Tree,${NAMES[s]},s${s}@example.org,${sum(RIGHT[s])}.00,${each((q) => `${wording(q)},${typed(s, q)},${typed(1, q)}`)}`;
  expect(listed(await read(table(head, row)))).toEqual(RIGHT.map((own) => sum(own)));
});

describe("questions in another order for each student", () => {
  const HEADINGS = ["Question ID", "Question", "Answer", "Possible Points", "Auto Score", "Manual Score"];
  const answer = (s, place) => {
    const q = (place + s) % 6;
    return `Question ID ${place + 1},${wording(q)},${typed(s, q)},${MAXIMA[q]},${MARKS[s][q]},`;
  };

  it("go by their wording in Blackboard's row for each answer", async () => {
    const sheet = await read(
      table(`Username,${HEADINGS}`, (_, s) => QUESTIONS.map((at) => `u${s},${answer(s, at)}`).join("\n")),
    );
    expect(Object.values(marks(sheet))).toEqual(MARKS);
  });

  it.each([
    table(
      `Username,${each((at) => HEADINGS.map((word) => `${word} ${at + 1}`))}`,
      (_, s) => `u${s},${each((at) => answer(s, at))}`,
    ),
    MARKS.map(
      (own, s) =>
        `Name,Summe,${each((at) => wording((at + s) % 6))}\n${NAMES[s]},${TOTALS[s]},${each((at) => own[(at + s) % 6])}`,
    ).join("\n"),
  ])("are refused in a row for each student: %#", (text) => expect(read(text)).rejects.toThrow(/in another order/));
});
