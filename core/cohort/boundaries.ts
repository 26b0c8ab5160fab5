import { InputError } from "../errors.ts";
import type { GradeBoundaries } from "./analysis.ts";
import type { SheetStudent } from "./sheet.ts";

const MOST_GRADES = 30;
const LONGEST_TEXT = 1000;
const UNGRADED = "U";

/**
 * Reads each grade's least total, in marks or percent, after the name of a tier if they are for one.
 * A total below them all is a U.
 *
 * @returns The grades from highest to lowest, for `analyseCohort`.
 * @throws InputError where the text is not such a list, mixes marks with percentages, or repeats a grade or a mark.
 * @example
 * parseBoundaries("9=68, 8=58, 7=47");
 * parseBoundaries("Foundation: 5=75%, 4=60%, 3=45%");
 */
export function parseBoundaries(text: string): GradeBoundaries {
  const refuse = (why: string): never => {
    throw new InputError({ code: "boundaries-invalid", values: { fault: why } });
  };
  if (text.length > LONGEST_TEXT) refuse("they are too long");
  const [, tier, list = text] = /^([^=:,;]+):([^=:,;]+[=:].*)$/.exec(text) ?? [];
  const parts = list.split(/[,;]/).filter((part) => part.trim());
  const stated = parts.map((part) => {
    const [, grade, from, sign] =
      /^([^=:]+)[=:] *(\d+(?:\.\d+)?) *(%?)$/.exec(part.trim()) ?? refuse(`"${part.trim()}" is not a grade and a mark`);
    return { grade: grade.trim(), from: Number(from), sign };
  });
  if (stated.length === 0 || stated.length > MOST_GRADES) refuse(`give from 1 to ${MOST_GRADES} grades`);
  const signs = new Set(stated.filter(({ from }) => from > 0).map(({ sign }) => sign));
  if (signs.size > 1) refuse("some are marks and some are percentages");
  const grades = stated.map(({ grade, from }) => ({ grade, from })).sort((a, b) => b.from - a.from);
  if (signs.has("%") && grades[0].from > 100) refuse("one is above 100%");
  if (grades[grades.length - 1].from > 0) {
    const lowest = grades[grades.length - 1].grade;
    grades.push({ grade: grades.some(({ grade }) => grade === UNGRADED) ? `Below ${lowest}` : UNGRADED, from: 0 });
  }
  for (const key of ["grade", "from"] as const) {
    if (new Set(grades.map((grade) => grade[key])).size < grades.length) refuse("two share a name or a mark");
  }
  return { ...(tier && { tier: tier.trim() }), unit: signs.has("%") ? "percent" : "marks", grades };
}

/** The inverse of `parseBoundaries`. */
export function formatBoundaries({ tier, unit, grades }: GradeBoundaries): string {
  const list = grades.map(({ grade, from }) => `${grade}=${from}${unit === "percent" ? "%" : ""}`).join(",");
  return tier ? `${asWritten(tier)}: ${list}` : list;
}

/** A sheet may call a tier "Higher, set 1", and those characters divide one boundary from the next. */
const asWritten = (tier: string): string => tier.replace(/[\s=:,;]+/g, " ").trim();

/** Several sets, one for each tier, with semicolons between them. */
export const parseTierBoundaries = (text: string): GradeBoundaries[] => text.split(";").map(parseBoundaries);

/** The boundaries of a student's tier, or else those for everyone. */
export function boundariesFor<T extends GradeBoundaries>(
  all: readonly T[],
  { tier }: Pick<SheetStudent, "tier">,
): T | undefined {
  const wanted = asWritten(tier ?? "").toLowerCase();
  const own = all.find((boundaries) => boundaries.tier && asWritten(boundaries.tier).toLowerCase() === wanted);
  return own ?? all.find((boundaries) => !boundaries.tier);
}
