/**
 * How students usually work on each item, from a training cohort or from a student's classmates.
 *
 * Times follow the log-normal model (van der Linden 2006): ln(seconds / time allowance) = intensity − speed + noise.
 */

export const HABITS = ["revisiting", "tools", "skipping"] as const;
export type Habit = (typeof HABITS)[number];

export interface TimeNorm {
  intensity: number;
  noiseVariance: number;
  /** The mean and SD of ln(the longest time between two events, over the allowance). */
  pause: number;
  pauseSd: number;
  /** Set where it takes everyone as long, as a video does. It says nothing of speed. */
  fixed?: true;
}

export interface ItemNorm {
  id: string;
  /** What a log holds where the item was answered: an answer by name, or any work. Absent where a blank would not show. */
  answeredBy?: "answer" | "work";
  /** Absent where too few students have finished it, or its times are mostly 0. */
  time?: TimeNorm;
  /** The 5th percentile of its time. */
  fastSeconds?: number;
  /** The share of students who came back to it, used a tool on it, and left it blank. */
  rates: Record<Habit, number>;
}

export interface Norms {
  items: ItemNorm[];
  speedVariance: number;
  /** For an item that has no times of its own. Absent where none has. */
  anyItem?: TimeNorm;
  /** How many items a whole attempt has. Absent for classmates, who may all be part of the way through. */
  length?: number;
}

export const NO_NORMS: Norms = { items: [], speedVariance: 0 };

const indexes = new WeakMap<Norms, Map<string, ItemNorm>>();

export function normOf(norms: Norms, item: string): ItemNorm | undefined {
  let index = indexes.get(norms);
  if (!index) {
    index = new Map(norms.items.map((norm) => [norm.id, norm]));
    indexes.set(norms, index);
  }
  return index.get(item);
}
