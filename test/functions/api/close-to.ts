import { expect } from "vitest";

/** Matches `expected` with every number in it within 1e-5. */
export function closeTo(expected) {
  if (typeof expected === "number")
    return expect.toSatisfy((actual) => Math.abs(actual - expected) < 1e-5, `${expected}`);
  if (Array.isArray(expected)) return expected.map(closeTo);
  if (typeof expected !== "object") return expected;
  return Object.fromEntries(Object.entries(expected).map(([key, value]) => [key, closeTo(value)]));
}
