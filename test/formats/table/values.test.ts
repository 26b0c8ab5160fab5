import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decimalMarkOf, parseNumber } from "../../../formats/table/numbers.ts";
import { parseTimestamp } from "../../../formats/table/times.ts";

test.each([
  ["0,5", undefined, 0.5],
  ["0,125", ".", 0.125],
  ["1 234,5", undefined, 1234.5],
  ["1.234,5", undefined, 1234.5],
  ["1,234.5", undefined, 1234.5],
  ["−2", undefined, -2],
  ["1.5E+3", undefined, 1500],
  ["1,234", undefined, undefined],
  ["1,234", ",", 1.234],
  ["1,234", ".", 1234],
  ["1.234", ",", 1234],
  ["1.234", undefined, 1.234],
  ...["", "-", ".", "0x10", "Infinity", "1e999", "1.2.3", "1,2,3", "12 s"].map((text) => [text, undefined, undefined]),
])("%j with decimal mark %s is %s", (text, mark, value) => expect(parseNumber(text, mark)).toBe(value));

test("reads any number as JavaScript writes it", async () => {
  const rounded = fc.tuple(fc.integer(), fc.nat(12)).map(([digits, places]) => digits / 10 ** places);
  const numbers = fc.oneof(rounded, fc.double({ noNaN: true, noDefaultInfinity: true }));
  await fc.assert(
    fc.property(numbers, (value) => parseNumber(String(value)) === value),
    { numRuns: 2000 },
  );
});

test("only cells that can be read one way show the decimal mark", () => {
  expect(decimalMarkOf(["1,234", "2,5", "Q1.1"])).toBe(",");
  expect(decimalMarkOf(["1,234,567"])).toBe(".");
  expect(decimalMarkOf(["1,234", "7", "01.02.2024"])).toBeUndefined();
});

test.each([
  "2024-03-21T13:30:05Z",
  "2024-03-21 13:30:05.000",
  "2024-03-21T15:00:05+01:30",
  "2024/03/21 13:30:05 UTC",
  "21.03.2024 13:30:05",
  "21/3/24 1:30:05 PM",
  "21-Mar-2024 13:30:05",
  "March 21st, 2024 at 1:30:05 p.m.",
  "Thu, 21 Mar 2024 08:30:05 -0500",
  "Thu Mar 21 2024 14:30:05 GMT+0100 (Central European Standard Time)",
])("%s", (text) => expect(parseTimestamp(text)?.seconds).toBe(Date.UTC(2024, 2, 21, 13, 30, 5) / 1000));

test("a date in numbers has both readings", () => {
  const [february, january] = [Date.UTC(2024, 1, 1) / 1000, Date.UTC(2024, 0, 2) / 1000];
  expect(parseTimestamp("01/02/2024 12:00 am")).toEqual({ seconds: february, monthFirst: january });
  expect(parseTimestamp("01/22/2024 00:00")?.seconds).toBeNaN();
});

test("clock and stopwatch times", () => {
  expect(["1:02:03", "02:03.5", "75:00"].map((text) => parseTimestamp(text)?.seconds)).toEqual([3723, 123.5, 4500]);
});

test.each(["2024-02-30 10:00", "2024-03-21 25:00", "2024-03-21", "2024-03-21 10:00 EST", "soon"])(
  "%s is refused",
  (text) => expect(parseTimestamp(text)).toBeUndefined(),
);
