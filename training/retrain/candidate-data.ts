/** What a candidate model is trained on, and whom it is judged on. */
import { shuffler } from "d3-array";
import { hasMarks } from "../../core/attempt.ts";
import type { Manifest } from "../../core/bundle.ts";
import { InputError } from "../../core/errors.ts";
import { seededRandom } from "../../core/random.ts";
import type { DatedAttempt } from "./server.ts";

/** Of the new students. The least can show a loss of a tenth, and more than the most would only be lost to training. */
const HELD_OUT = { share: 0.2, least: 20, most: 2000 };

/**
 * Holds out some of the students who started after the current model was published: it may have been trained on anyone
 * earlier, and would be flattered by them. None of a held-out student's attempts trains the candidate.
 *
 * @throws InputError where there are too few such students.
 */
export function holdOutNewStudents(
  attempts: readonly DatedAttempt[],
  publishedAt: string,
  seed: number,
): { training: DatedAttempt[]; heldOut: DatedAttempt[] } {
  const fresh = attempts.filter(
    (attempt) =>
      attempt.startedAt >= publishedAt &&
      (hasMarks(attempt) || attempt.ability !== undefined || attempt.efficient !== undefined),
  );
  const students = [...new Set(fresh.map(({ student }) => student))].sort();
  if (students.length < 2 * HELD_OUT.least) {
    throw new InputError(
      `Retraining takes ${2 * HELD_OUT.least} students with marks since the current model was published, and there ${students.length === 1 ? "is 1" : `are ${students.length}`}. Fewer cannot show whether a new model is worse.`,
    );
  }
  const count = Math.min(HELD_OUT.most, Math.max(HELD_OUT.least, Math.round(HELD_OUT.share * students.length)));
  const held = new Set(shuffler(seededRandom(seed))(students).slice(0, count));
  return {
    training: attempts.filter(({ student }) => !held.has(student)),
    heldOut: fresh.filter(({ student }) => held.has(student)),
  };
}

/** An outside measure or a covariate that the current model does not read would change what its estimates mean. */
export function withInputsOf({ logs }: Pick<Manifest, "logs">, attempt: DatedAttempt): DatedAttempt {
  const read = Object.entries(attempt.covariates ?? {}).filter(([name]) =>
    logs?.layout.covariates.some((covariate) => covariate.name === name),
  );
  return {
    ...attempt,
    ability: logs?.ability && attempt.ability,
    covariates: read.length > 0 ? Object.fromEntries(read) : undefined,
  };
}
