/**
 * Change since an earlier mock. Two papers differ in difficulty, so a student has moved only if their z-score among those
 * who sat both has changed by more than the error of the two papers. This is the reliable change index (Jacobson and
 * Truax 1991, Journal of Consulting and Clinical Psychology 59), with a reliability for each paper:
 *
 *     RCI = (z_now − z_then) / √(2 − reliability_now − reliability_then)
 */

import { deviation, mean } from "d3-array";
import type { CohortChange, StudentChange, StudentResult } from "../core/cohort/analysis.ts";
import { averagedAmong, roundFigure, shareOf } from "../core/cohort/averages.ts";
import type { StudentMatches } from "../core/cohort/match-students.ts";
import type { MarksSheet } from "../core/cohort/sheet.ts";
import { InputError } from "../core/errors.ts";
import { Z_95 } from "../core/maths.ts";
import type { FittedCohort } from "./fit.ts";
import { facilityOf, sheetMatrix } from "./marks.ts";
import { findNotReached } from "./not-reached.ts";
import { cronbachAlpha } from "./summary.ts";
import { topicsOf } from "./topics.ts";

const FEWEST_STUDENTS = 8;

/** `rows` and `doubts` are by the later mock's students. */
export interface EarlierMock extends StudentMatches {
  sheet: MarksSheet;
}

interface MatchedStudent {
  row: number;
  earlierRow: number;
  share: number;
  earlierShare: number;
}

/** Sets each matched student's `change`, and returns the cohort's. */
export function addChange(
  students: StudentResult[],
  cohort: FittedCohort,
  reliability: number | null,
  mock: EarlierMock,
): CohortChange {
  const earlier = mock.sheet;
  const pairs = satBoth(students, mock);
  if (pairs.length === 0) {
    throw new InputError({
      code: mock.doubts.length > 0 ? "earlier-mock-unsafe" : "earlier-mock-unrelated",
      values: {},
    });
  }
  const before = sheetMatrix(earlier, findNotReached(earlier));
  // In SDs, a total's error variance is 1 − reliability.
  const error = Math.sqrt(2 - (reliability ?? 0) - (cronbachAlpha(before) ?? reliability ?? 0));
  const routes = Map.groupBy(
    pairs,
    ({ row, earlierRow }) => `${students[row].tier}\n${earlier.students[earlierRow].tier}`,
  );
  for (const peers of routes.values()) {
    const now = zScore(peers, "share");
    const then = zScore(peers, "earlierShare");
    for (const pair of peers) {
      const move = peers.length < FEWEST_STUDENTS ? 0 : (now(pair) - then(pair)) / error;
      const moved: StudentChange["moved"] = move > Z_95 ? "up" : move < -Z_95 ? "down" : "in step";
      students[pair.row].change = { earlierShare: roundFigure(pair.earlierShare), moved };
    }
  }
  const earlierTopics = new Map(
    topicsOf(earlier.questions).map(({ topic, columns }) => [topic.toLowerCase(), columns]),
  );
  const topics = topicsOf(cohort.sheet.questions).flatMap(({ topic, columns }) => {
    const facility = facilityOf(
      cohort.matrix,
      pairs.map(({ row }) => row),
      columns,
    );
    const earlierFacility = facilityOf(
      before,
      pairs.map(({ earlierRow }) => earlierRow),
      earlierTopics.get(topic.toLowerCase()) ?? [],
    );
    return Number.isNaN(facility + earlierFacility)
      ? []
      : [{ topic, earlierFacility: roundFigure(earlierFacility), facility: roundFigure(facility) }];
  });
  return {
    earlierTitle: earlier.title ?? "the earlier mock",
    matched: pairs.length,
    earlierShare: roundFigure(mean(pairs, ({ earlierShare }) => earlierShare) ?? 0),
    share: roundFigure(mean(pairs, ({ share }) => share) ?? 0),
    topics,
  };
}

function satBoth(students: readonly StudentResult[], { sheet: earlier, rows }: EarlierMock): MatchedStudent[] {
  const countsNow = averagedAmong(students);
  const countedThen = averagedAmong(earlier.students);
  return students.flatMap((student, row) => {
    const earlierRow = rows[row];
    if (earlierRow === undefined || !countsNow(student) || !countedThen(earlier.students[earlierRow])) return [];
    return [{ row, earlierRow, share: shareOf(student), earlierShare: shareOf(earlier.students[earlierRow]) }];
  });
}

/** In SDs from the mean. */
function zScore(peers: MatchedStudent[], key: "share" | "earlierShare"): (pair: MatchedStudent) => number {
  const centre = mean(peers, (pair) => pair[key]) ?? 0;
  const spread = deviation(peers, (pair) => pair[key]) ?? 0;
  return (pair) => (pair[key] - centre) / spread;
}
