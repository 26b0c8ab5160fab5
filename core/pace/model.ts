/** What a bundle's manifest records of pace and style. It is small and plain, and needs no ONNX graph. */
import type { Habit, Norms } from "./norms.ts";
import type { TimeCalibration } from "./out-of-time.ts";
import type { ReadingRules } from "./work.ts";

export interface PaceModel extends Norms, ReadingRules {
  /** How many had a log in training. */
  students: number;
  /** The variance between students of each habit's log-odds. Absent for a habit that training's logs do not show. */
  habitVariances: Partial<Record<Habit, number>>;
  /** Present where enough students in training ran out of time, and enough did not. */
  outOfTime?: TimeCalibration;
}
