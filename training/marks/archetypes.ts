/**
 * Says what a mixture's classes are. A class is only an ability band if its members pass each item about as often as
 * everyone else with similar overall marks. That comparison uses no model of ability, which strong archetypes would bend.
 */
import { descending, group, mean, range, sum } from "d3-array";
import { archetypeLabel, traitsOf } from "../../core/marks/archetype-label.ts";
import type { MatrixItem } from "../../core/marks/matrix.ts";
import type { Archetype, Archetypes } from "../../core/marks/model.ts";
import { percent } from "../../core/text.ts";
import { markThin } from "../../core/thin.ts";
import { correlation } from "../evaluation/figures.ts";
import { classesOf, emStep, type Mixture, type PassPatterns } from "./mixture-em.ts";
import { MISSING, type Responses } from "./responses.ts";

/** A strength or weakness is a gap in pass rate of at least this, and of this many standard errors. */
const NOTABLE_GAP = 0.15;
const NOTABLE_Z = 4;
/** One odd item is not a shape. */
const ITEMS_IN_A_SHAPE = 2;
const ENOUGH_STUDENTS = 150;

export function describeArchetypes(
  responses: Responses,
  data: PassPatterns,
  mixture: Mixture,
  items: readonly MatrixItem[],
): Archetypes {
  const classes = classesOf(mixture);
  const comparisons = compareWithBands(responses, data, mixture);
  const cohortProfile = data.rates.map((rate, j) =>
    comparisons.some(({ members }) => members[j] > 0) ? rate : sum(classes, ({ share, profile }) => share * profile[j]),
  );
  const passRates = classes.map(({ profile }) => mean(profile) as number);
  const unlabelled = classes.map(({ share, profile }, k): Omit<Archetype, "label"> => {
    const { members } = comparisons[k];
    const bandProfile = comparisons[k].bandProfile.map((rate, j) => (members[j] > 0 ? rate : profile[j]));
    const gap = (j: number): number => profile[j] - bandProfile[j];
    const standardError = (j: number): number => Math.sqrt((bandProfile[j] * (1 - bandProfile[j])) / members[j]);
    const notable = range(items.length)
      .filter((j) => Math.abs(gap(j)) >= Math.max(NOTABLE_GAP, NOTABLE_Z * standardError(j)))
      .sort((a, b) => descending(Math.abs(gap(a)), Math.abs(gap(b))));
    const ownShape = notable.length >= ITEMS_IN_A_SHAPE;
    const [strong, weak] = [1, -1].map((sign) =>
      notable.filter((j) => ownShape && sign * gap(j) > 0).map((j) => items[j]),
    );
    return {
      share,
      profile,
      bandProfile,
      passRate: passRates[k],
      ownShape,
      strengths: strong.map(({ id }) => id),
      weaknesses: weak.map(({ id }) => id),
      correlations: classes.map((other) => correlation(profile, other.profile) || 0),
      correlationWithCohort: correlation(profile, cohortProfile) || 0,
    };
  });
  const list = unlabelled.map((own) => ({ label: archetypeLabel(traitsOf(own, unlabelled, items)), ...own }));
  const archetypes: Archetypes = {
    list,
    onlyAbilityBands: !list.some(({ ownShape }) => ownShape),
    verdict: verdict(list),
  };
  if (responses.students < ENOUGH_STUDENTS) {
    markThin(archetypes, { code: "few-students-for-archetypes", values: { students: responses.students } });
  }
  return archetypes;
}

/** For each class and item: the pass rate of students with marks like its members', and how many members had a mark. */
function compareWithBands(
  responses: Responses,
  data: PassPatterns,
  mixture: Mixture,
): { bandProfile: number[]; members: Float64Array }[] {
  const { students } = responses;
  const { items, rates } = data;
  const { classes } = mixture;
  const memberships = new Float64Array(students * classes);
  emStep(data, mixture, { memberships });
  const totals = range(classes).map(() => ({ expected: new Float64Array(items), members: new Float64Array(items) }));
  for (const rows of abilityBands(responses, rates)) {
    for (let j = 0; j < items; j++) {
      const inClass = new Float64Array(classes);
      const passed = addMembers(inClass, memberships, responses, rows, j);
      const bandRate = passed / Math.max(1, sum(inClass));
      totals.forEach(({ expected, members }, k) => {
        expected[j] += inClass[k] * bandRate;
        members[j] += inClass[k];
      });
    }
  }
  return totals.map(({ expected, members }) => ({
    bandProfile: Array.from(expected, (passed, j) => (passed + rates[j]) / (members[j] + 1)),
    members,
  }));
}

/** Adds up the memberships of those in `rows` who have a mark on the item, and gives how many of them passed. */
function addMembers(
  inClass: Float64Array,
  memberships: Float64Array,
  { items, passes }: Responses,
  rows: readonly number[],
  item: number,
): number {
  const classes = inClass.length;
  let passed = 0;
  for (let i = 0; i < rows.length; i++) {
    const pass = passes[rows[i] * items.length + item];
    if (pass === MISSING) continue;
    passed += pass;
    for (let k = 0, start = rows[i] * classes; k < classes; k++) inClass[k] += memberships[start + k];
  }
  return passed;
}

const BANDS_FROM_NONE_TO_ALL = 30;

/** Students grouped by the share of their items that they passed, allowing for how easy those items were. */
function abilityBands({ students, items, passes }: Responses, rates: Float64Array): Iterable<number[]> {
  const bandOf = (row: number): number => {
    let surplus = 0;
    let marked = 0;
    for (let j = 0; j < items.length; j++) {
      if (passes[row * items.length + j] === MISSING) continue;
      surplus += passes[row * items.length + j] - rates[j];
      marked++;
    }
    return Math.round((BANDS_FROM_NONE_TO_ALL * surplus) / marked);
  };
  return group(range(students), bandOf).values();
}

function verdict(list: readonly Archetype[]): string {
  const shaped = list.filter(({ ownShape }) => ownShape);
  if (shaped.length === 0) {
    return `These ${list.length} groups are only ability bands, as far as the marks show: none does clearly better or worse on some questions than its overall marks suggest.`;
  }
  const subject =
    shaped.length === list.length
      ? `All ${list.length} groups have a shape of their own`
      : `${shaped.length} of the ${list.length} groups (${percent(sum(shaped, ({ share }) => share))} of students) ${shaped.length === 1 ? "has a shape of its own" : "have a shape of their own"}`;
  const rest = shaped.length === list.length ? "" : " The rest of the students differ only in ability.";
  return `${subject}: they do clearly better or worse on some questions than others with the same overall marks.${rest}`;
}
