/** Item logs to the steps that recurrent networks read. */
import { bisectLeft } from "d3-array";
import { type ItemFeatures, toolSeconds } from "./expert-features.ts";
import { type FeatureIndex, NO_EVENTS } from "./layout.ts";
import type { SequenceRows } from "./sequences.ts";

export type Steps = Pick<SequenceRows, "starts" | "tokens" | "numbers" | "numberWidth">;

/** Five percentiles make six bands, the outer two being the outliers. */
const BANDS = 6;
/** With each item: its band of time, of tool time and of time by type (each one-hot), and whether it is open. */
const PACING_NUMBERS: number = 3 * BANDS + 1;

/** One step for each action of each row's logs. */
export function actionSteps(index: FeatureIndex, rows: readonly (readonly ItemFeatures[])[]): Steps {
  const width = index.layout.features.step.length;
  const [pauseSlot, elapsedSlot, firstUseSlot, repeatSlot] = index.slots.step;
  const steps = emptySteps(rows, (logs) => logs.reduce((total, log) => total + log.tokens.length, 0), width);
  const set = (step: number, slot: number, value: number): void => {
    if (slot >= 0) steps.numbers[step * width + slot] = value;
  };
  const { tokenMetIn } = index.tallies;
  rows.forEach((logs, row) => {
    const pass = ++index.tallies.passes;
    let step = steps.starts[row];
    for (const { tokens, gaps, item } of logs) {
      const timed = index.layout.items[item].timing !== undefined;
      let elapsed = 0;
      for (let k = 0; k < tokens.length; k++, step++) {
        steps.tokens[step] = tokens[k];
        if (timed && gaps[k] >= 0) {
          elapsed += gaps[k];
          // Centred on a pause of two seconds and on twenty seconds in; the offset keeps double clicks apart from pauses.
          set(step, pauseSlot, 0.7 * Math.log(0.25 + gaps[k]) - 0.6);
          set(step, elapsedSlot, 0.5 * Math.log1p(elapsed) - 1.5);
        }
        set(step, firstUseSlot, Number(tokenMetIn[tokens[k]] !== pass));
        set(step, repeatSlot, Number(k > 0 && tokens[k] === tokens[k - 1]));
        tokenMetIn[tokens[k]] = pass;
      }
    }
  });
  return steps;
}

/** The NAEP study's input: one step for each item, in order of last action. Item i is token i + 1. */
export function pacingSteps(index: FeatureIndex, rows: readonly (readonly ItemFeatures[])[]): Steps {
  const steps = emptySteps(rows, (logs) => logs.length, PACING_NUMBERS);
  rows.forEach((logs, row) => {
    const byType = meanSecondsByType(index, logs);
    logs
      .toSorted((a, b) => a.lastEvent - b.lastEvent)
      .forEach((log, place) => {
        const step = steps.starts[row] + place;
        const { timing, type } = index.layout.items[log.item];
        const setBand = (slot: number, cuts: number[], seconds: number): void => {
          if (seconds >= 0) steps.numbers[step * PACING_NUMBERS + slot * BANDS + bisectLeft(cuts, seconds)] = 1;
        };
        steps.tokens[step] = log.item + 1;
        steps.numbers[step * PACING_NUMBERS + 3 * BANDS] = Number(log.open);
        if (!timing || log.open) return;
        setBand(0, timing.secondsCuts, log.seconds);
        setBand(1, timing.toolSecondsCuts, toolSeconds(index, log));
        setBand(2, timing.typeSecondsCuts, byType.get(type) ?? Number.NaN);
      });
  });
  return steps;
}

/** A mean, not a total, so that one set of percentiles serves at any minute. */
export function meanSecondsByType(
  { layout }: FeatureIndex,
  logs: readonly Pick<ItemFeatures, "item" | "open" | "seconds">[],
): Map<string | undefined, number> {
  const finished = logs.filter((log) => !log.open && log.seconds >= 0);
  const byType = Map.groupBy(finished, (log) => layout.items[log.item].type);
  return new Map(
    [...byType].map(([type, alike]) => [type, alike.reduce((sum, log) => sum + log.seconds, 0) / alike.length]),
  );
}

function emptySteps<Row>(rows: readonly Row[], lengthOf: (row: Row) => number, numberWidth: number): Steps {
  const starts = new Int32Array(rows.length + 1);
  for (let row = 0; row < rows.length; row++) starts[row + 1] = starts[row] + Math.max(1, lengthOf(rows[row]));
  const total = starts[rows.length];
  return {
    starts,
    tokens: new Int32Array(total).fill(NO_EVENTS),
    numbers: new Float32Array(total * numberWidth),
    numberWidth,
  };
}
