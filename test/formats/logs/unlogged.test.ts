import { expect, test } from "vitest";
import { read } from "./support.ts";

test("a column named like the logged items is the score of an item with no log", async () => {
  const { attempts } = await read({
    logs: "student,item,action\na,Q1,enter",
    outcomes: "student,Q1,Q12,Q2 note,year7,2024\na,1,2,3,4,5",
  });
  expect(attempts[0].marks).toEqual({ Q1: 1, Q12: 2 });
});

test("a student whose covariates are all empty is kept where there is no other file", async () => {
  const { attempts } = await read({ covariates: "student,age\na,14\nb," });
  expect(attempts.map(({ student }) => student)).toEqual(["a", "b"]);
});
