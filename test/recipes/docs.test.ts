import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const page = readFileSync("docs/recipes.md", "utf8");

test.each(readdirSync("examples/recipes"))("the docs show %s as tested, in at most ten lines of glue", (name) => {
  const recipe = readFileSync(`examples/recipes/${name}`, "utf8");
  expect(page).toContain(`\n${recipe}\`\`\``);
  const glue = recipe.split("\n").filter((line) => !/^\s*(import |\/\/|\/\*\*|$)/.test(line));
  expect(glue.length).toBeLessThanOrEqual(10);
});
