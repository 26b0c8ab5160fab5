import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { FOR_BROWSERS } from "../../scripts/build-browser.ts";
import { firstLoadBytes } from "../../scripts/first-load.ts";
import { newerThan } from "./browser-floor.ts";

test("the elements' first load is at most 40 KB gzipped", async () => {
  expect(await firstLoadBytes()).toBeLessThanOrEqual(40_000);
});

const HARMLESS = {
  "Error.captureStackTrace": "fflate tests for it first",
  toArray: "Plot calls Apache Arrow's, not an iterator's",
  "print-color-adjust": "its prefixed twin stands beside it",
  "content-visibility": "without it, rows that are off screen are laid out too",
  page: "without @page, printing keeps the browser's own margins",
};

const rows = readFileSync("docs/dashboard.md", "utf8").matchAll(
  /^\| (`workings.*?) +\| (\d+) +\| (\d+) +\| ([\d.]+) +\|$/gm,
);
const floors = [...rows].flatMap(([, entries, ...versions]) => {
  const [chrome, firefox, safari] = versions.map(Number);
  return entries.match(/workings[^`]*/g).map((entry) => ({ entry, floor: { chrome, firefox, safari } }));
});

test("the manual states a floor for each entry that runs in a page, and the check finds what is newer", () => {
  expect(floors).toHaveLength(4);
  const code =
    "f(AbortSignal.any(a),Map.groupBy(b),c.toReversed(),d.union(e),d.values().some(g),`p { color: light-dark(a, b) }`)";
  const all = ["AbortSignal.any", "Iterator.some", "Map.groupBy", "groupBy", "light-dark", "toReversed", "union"];
  expect(newerThan(floors[0].floor, code)).toEqual(all);
  expect(newerThan(floors[3].floor, code)).toEqual(["Iterator.some", "union"]);
});

test.each(floors)("$entry uses nothing newer than its floor", async ({ entry, floor }) => {
  const bundle = async (target) => {
    const stdin = { contents: `export * from "${entry}"`, resolveDir: "." };
    const options = {
      stdin,
      format: "esm",
      target,
      write: false,
      external: ["onnxruntime-web"],
    };
    // esbuild counts these as missing wherever a browser's Unicode tables are not the latest.
    const supported = { "regexp-unicode-property-escapes": true };
    return (await build({ ...FOR_BROWSERS, ...options, supported })).outputFiles[0].text;
  };
  const code = await bundle(FOR_BROWSERS.target);
  expect(newerThan(floor, code).filter((name) => !Object.hasOwn(HARMLESS, name))).toEqual([]);
  // Syntax that the floor lacks would be rewritten for it.
  const forFloor = await bundle([
    FOR_BROWSERS.target,
    ...Object.entries(floor).map(([browser, version]) => browser + version),
  ]);
  expect(forFloor.length).toBe(code.length);
});
