import * as fc from "fast-check";
import { expect, test } from "vitest";
import { LineWriter } from "../../batch/line-writer.ts";

test("writes numbers as toFixed does, and text whole however long", () => {
  const writer = new LineWriter();
  const number = fc.integer({ min: -2e9, max: 2e9 }).map((millionths) => millionths / 1e6);
  fc.assert(
    fc.property(fc.array(number), fc.string({ unit: "grapheme" }), fc.constantFrom(1, 9000), (numbers, text, times) => {
      for (const cell of [text.repeat(times), undefined, numbers, Buffer.from(text), -1e-9]) writer.write(cell);
      const figures = numbers.map((value) => value.toFixed(6)).join(";");
      expect(writer.take().toString()).toBe(`${text.repeat(times)}${figures}${text}0.000000`);
    }),
    { numRuns: 30 },
  );
});
