/** The manual's pages, as the tests read them. */
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "./project.ts";

const FENCED = /^( *)```([^\n]*)\n(.*?)^\1```$/gms;

export function readPage(name) {
  const text = readFileSync(join(CHECKOUT, name), "utf8");
  const examples = Array.from(text.matchAll(FENCED), ([, , info, code]) => ({ info, code }))
    .filter(({ info }) => info.includes("runnable"))
    .map(({ info, code }) => ({ language: info.split(" ")[0], code }));
  return { name, examples, prose: text.replace(FENCED, "") };
}

export const pages = globSync(["*.md", "docs/**/*.md"], { cwd: CHECKOUT }).sort().map(readPage);
