/** What an anchor knows of each item, less what it learnt from marks that are being trained on again. */
import { sum } from "d3-array";
import { versionOf } from "../../core/bank/item.ts";
import type { MatrixItem } from "../../core/marks/matrix.ts";
import {
  type CohortSketch,
  type IrtItem,
  type ItemCalibration,
  type ItemCurve,
  type MarksModel,
  maxMark,
} from "../../core/marks/model.ts";
import { markCounts, type SparseMarks } from "../marks/sparse-marks.ts";
import { repeatedShare } from "./repeats.ts";

/** The anchor's side of one item. */
export interface Inherited {
  /** The anchor's item, where it is the same one. */
  same?: IrtItem;
  /** What of that may be added to these marks, and the share of its curve's students that those are. */
  carried?: { calibration: ItemCalibration; share: number };
  earlierVersion?: ItemCurve;
}

export interface Inheritance {
  items: Inherited[];
  /** The anchor's cohorts, less what is repeated. */
  cohorts: CohortSketch[];
  /** How many of these marks the anchor had seen. */
  repeatedMarks: number;
  /** Whether those are too many to be only the likeness of the same students sitting the same items again. */
  repeatsAttempts: boolean;
}

/** A cohort of which less is left than this is forgotten. */
const LEAST_WEIGHT = 0.02;
/** A student's strengths last, so up to about this share of a resit's marks can seem to be repeats. */
const LIKENESS_OF_A_RESIT = 0.4;

export const curveOf = ({ scoreValues, slope, intercepts, guessing }: ItemCurve): ItemCurve => ({
  scoreValues,
  slope,
  intercepts,
  ...(guessing !== undefined && { guessing }),
});

/** The items, with what the anchor says of them where nothing else does, and then the anchor's other items. */
export function withAnchorItems(items: readonly MatrixItem[], anchor: MarksModel): MatrixItem[] {
  const known = new Map(
    anchor.items.map((item): [string, MatrixItem] => {
      const { id, maxInferred, options, family, version } = item;
      const stated = Object.entries({ maxInferred, options, family, version }).filter(
        ([, value]) => value !== undefined,
      );
      return [id, { id, max: maxMark(item), ...Object.fromEntries(stated) }];
    }),
  );
  const described = items.map((item) => {
    const earlier = known.get(item.id);
    known.delete(item.id);
    if (!earlier) return item;
    // Where nobody states a new version's maximum, the last one's is the best guess.
    if (versionOf(earlier) !== versionOf(item)) return { ...item, max: item.max || earlier.max };
    // A cohort in which nobody got full marks does not lower the maximum.
    if (item.maxInferred && item.max <= earlier.max) {
      const { maxInferred: _, max: __, ...rest } = item;
      return { ...earlier, ...rest };
    }
    const { maxInferred: _, ...rest } = earlier;
    return { ...rest, ...item };
  });
  return [...described, ...known.values()];
}

/**
 * @param sums The marks' `sketchSums`.
 * @param edited Items that are not what the anchor learnt, though their version is the same.
 */
export function inherit(
  marks: SparseMarks,
  sums: readonly number[],
  anchor: MarksModel,
  edited?: ReadonlySet<string>,
): Inheritance {
  const byId = new Map(anchor.items.map((item) => [item.id, item]));
  const earlier = marks.items.map(({ id }) => byId.get(id));
  const ofVersion = earlier.map((item, j) => (versionOf(item) === versionOf(marks.items[j]) ? item : undefined));
  const counts = markCounts(marks);
  // A model from before cohorts were recorded has one, with nothing to know it by.
  const cohorts = anchor.cohorts ?? [
    { sums: [], students: anchor.students, marks: sum(anchor.items, ({ students }) => students), weight: 1 },
  ];
  const repeatsOf = (some: CohortSketch[], studentsOf: (item: IrtItem) => number) => {
    const held = ofVersion.map((item) => (item ? studentsOf(item) : 0));
    const possible = held.map((students, j) => Math.min(students, counts[j]));
    const share = repeatedShare(some, sums, sum(possible), marks.marks.length);
    const left = 1 - (share * sum(possible)) / (sum(held) || 1);
    return {
      share,
      byItem: possible.map((students) => Math.round(share * students)),
      cohorts: some.map((cohort) => ({ ...cohort, weight: cohort.weight * left })),
    };
  };
  const latest = repeatsOf(cohorts.slice(-1), latestStudents);
  const older = repeatsOf(cohorts.slice(0, -1), (item) => item.students - latestStudents(item) - (item.imported ?? 0));
  return {
    items: marks.items.map(({ id, max }, j): Inherited => {
      const same = ofVersion[j];
      if (!same || maxMark(same) !== max || edited?.has(id)) return replaced(earlier[j]);
      const carried = carry(same, latest.byItem[j], older.byItem[j], anchor);
      return { same, carried, earlierVersion: same.earlierVersion };
    }),
    cohorts: [...older.cohorts, ...latest.cohorts].filter(({ weight }) => weight >= LEAST_WEIGHT),
    repeatsAttempts: Math.max(latest.share, older.share) > LIKENESS_OF_A_RESIT,
    repeatedMarks: sum(latest.byItem) + sum(older.byItem),
  };
}

/** An item that is no longer the anchor's. A curve that ran the wrong way was a fault, which an edit will have mended. */
export function replaced(earlier: IrtItem | undefined): Inherited {
  if (!earlier?.students) return { earlierVersion: earlier?.earlierVersion };
  return earlier.slope > 0 ? { earlierVersion: curveOf(earlier) } : {};
}

const latestStudents = (item: IrtItem): number => item.latestStudents ?? item.students;

/**
 * With all of the latest cohort repeated, this is exactly what was known before it, and with none, what was known after.
 * In between it is whichever of the two has more weight, with the students that are not repeated.
 */
function carry(item: IrtItem, ofLatest: number, ofOlder: number, anchor: MarksModel): Inherited["carried"] {
  const students = item.students - ofLatest - ofOlder;
  if (students <= 0) return undefined;
  const repeated = ofLatest / (latestStudents(item) || 1);
  const { before } = item;
  const from = before && repeated * before.students > (1 - repeated) * item.students ? before : item;
  const { imported, ability = anchor.ability } = from;
  return {
    calibration: { ...curveOf(from), students, ability, ...(imported && { imported }) },
    share: Math.min(1, students / from.students),
  };
}
