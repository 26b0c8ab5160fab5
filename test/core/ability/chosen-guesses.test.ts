import { range } from "d3-array";
import { expect, test } from "vitest";
import { chanceOfChosenGuesses } from "../../../core/ability/chosen-guesses.ts";
import { sigmoid } from "../../../core/maths.ts";

/** Twenty items, with difficulties spread evenly over `span` logits. */
function chanceWhere(isGuessed, span = 4) {
  const items = range(20).map((item) => ({ probabilities: [[sigmoid(span * (item / 19 - 0.5))]] }));
  const observations = range(20).map((item) => ({ item, response: isGuessed(item) ? "guessed" : "worked" }));
  return chanceOfChosenGuesses({ curves: { items }, zs: [0] }, observations);
}

test("guesses at the hard items are taken as aimed, and as many that are spread evenly are not", () => {
  expect(chanceWhere((item) => item >= 12 && item !== 15)).toBeGreaterThan(0.9);
  expect(chanceWhere((item) => item % 3 === 0)).toBeLessThan(0.02);
});

test("where the items cannot tell, the chance is the prior's", () => {
  expect(chanceWhere((item) => item >= 12, 0)).toBeCloseTo(0.1);
  expect(chanceWhere(() => true)).toBeCloseTo(0.1);
});
