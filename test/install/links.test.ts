import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { pages, readPage } from "./pages.ts";
import { CHECKOUT } from "./project.ts";

/** As GitHub names them. */
const anchorsOf = ({ prose }) =>
  Array.from(prose.matchAll(/^#+ (.*)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

function relativeLinks({ name, prose }) {
  return Array.from(prose.matchAll(/\]\((?![a-z]+:)([^)#\s]*)(?:#([^)\s]+))?\)/g), ([, path, anchor]) => ({
    file: path ? join(dirname(name), path) : name,
    anchor,
  }));
}

test.each(pages)("the links of $name lead to files and headings that exist", (page) => {
  const broken = relativeLinks(page).filter(
    ({ file, anchor }) => !existsSync(join(CHECKOUT, file)) || (anchor && !anchorsOf(readPage(file)).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test("the README links to every page of the manual", () => {
  const linked = relativeLinks(readPage("README.md")).map(({ file }) => file);
  expect(pages.map(({ name }) => name).filter((name) => name.startsWith("docs") && !linked.includes(name))).toEqual([]);
});
