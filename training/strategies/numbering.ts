/** Keeps strategies' numbers through retraining. */
import { descending, rollups } from "d3-array";

/** Of the students in either of two strategies, the share who must be in both for them to be the same one. */
const LEAST_OVERLAP = 1 / 3;

/**
 * Gives each new strategy the number of the earlier one that holds most nearly the same students, or else a number that
 * has never been used.
 *
 * @param labels Each student's new strategy, from 0.
 * @param earlierIds The number that the anchor gives the same student's log.
 */
export function numberStrategies(
  classes: number,
  labels: readonly number[],
  earlierIds: readonly (number | undefined)[],
  lastId: number,
): number[] {
  const sizeOf = <T>(all: readonly T[], value: T): number => all.filter((own) => own === value).length;
  const overlaps = rollups(
    [...labels.keys()],
    (both) => both.length,
    (student) => labels[student],
    (student) => earlierIds[student],
  ).flatMap(([label, byId]) =>
    byId.map(([id, both]) => ({ label, id, share: both / (sizeOf(labels, label) + sizeOf(earlierIds, id) - both) })),
  );
  const ids = new Array<number | undefined>(classes).fill(undefined);
  for (const { label, id, share } of overlaps.sort((a, b) => descending(a.share, b.share)))
    if (share >= LEAST_OVERLAP && !ids.includes(id)) ids[label] ??= id;
  let last = lastId;
  return ids.map((id) => id ?? ++last);
}
