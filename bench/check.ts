/**
 * How often `check` names an item that changed, and how often one that did not.
 *
 * usage: check.ts [DATA_FOLDER] [--part NAME]... [--sittings N] [--only PATTERN] [--cache FOLDER] [--verbose]
 *
 * The parts are the simulated designs (fixed, marks, random, adaptive) and the data sets in the folder; by default, all.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { DATA_SETS, measureDataSet } from "./check/real.ts";
import { DESIGNS, measureDesign } from "./check/simulated.ts";

const { values, positionals } = parseArgs({
  options: {
    part: { type: "string", multiple: true },
    sittings: { type: "string", default: "100" },
    only: { type: "string" },
    cache: { type: "string" },
    verbose: { type: "boolean" },
  },
  allowPositionals: true,
});
const [folder] = positionals;
const settings = {
  ...values,
  sittings: Number(values.sittings),
  only: values.only ? new RegExp(values.only) : undefined,
};
const present = DATA_SETS.filter((name) => folder && existsSync(join(folder, name)));
for (const part of values.part ?? [...Object.keys(DESIGNS), ...present]) {
  await (part in DESIGNS ? measureDesign(part, settings) : measureDataSet(folder, part, settings));
}
