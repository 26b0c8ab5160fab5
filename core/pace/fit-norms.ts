/**
 * Learns norms from a group's work. Items' intensities and students' speeds are fitted in turn, so an item that only quick
 * students have reached, or were served, is not taken for a short one.
 */
import { deviation, mean, median, quantile, sum, variance } from "d3-array";
import { Z_90 } from "../maths.ts";
import { HABITS, type Habit, type ItemNorm, NO_NORMS, type Norms, type TimeNorm } from "./norms.ts";
import { GUESS_SHARE, type ItemProgress, progressOn } from "./progress.ts";
import type { Work } from "./work.ts";

/** Fewer say little of what is usual, and would show through in the figures. */
const FEWEST_STUDENTS = 5;
/** An item's variances and rates are shrunk towards those of all items, which count as so many students. */
const PRIOR_STUDENTS = 8;
const LEAST_VARIANCE = 0.01;
/** Where students have one item each, speed cannot be told from noise. This share of the variance is usual for speed. */
const USUAL_SPEED_SHARE = 0.25;
const ROUNDS = 8;
/** The first to finish an item are the quick ones. Its ln time is raised by this much times the share still on it. */
const UNFINISHED_SHIFT = 0.6;
/** An item's time is fixed where the middle 60% of its ln times lie within this. Students' own times span ten times as much. */
const FIXED_RANGE = 0.08;

/** Whether the student showed the habit on an item, or undefined where they had no chance to yet. */
export const SHOWS_HABIT: Record<Habit, (own: ItemProgress) => boolean | undefined> = {
  revisiting: ({ state, visits }) => (state === "open" && visits === 1 ? undefined : visits > 1),
  tools: ({ state, usedTool }) => (state === "done" ? usedTool : undefined),
  skipping: ({ state, showsWork }) =>
    showsWork && (state === "done" || state === "skipped") ? state === "skipped" : undefined,
};

export function fitNorms(works: readonly Work[]): Norms {
  const seen = Map.groupBy(
    works.flatMap(({ items }) => items),
    ({ item }) => item,
  );
  const items = [...seen]
    .filter(([, all]) => all.length >= FEWEST_STUDENTS)
    .map(
      ([id, all]): ItemNorm => ({
        id,
        answeredBy: answeredBy(all),
        rates: { revisiting: 0, tools: 0, skipping: 0 },
      }),
    );
  const untimed = { ...NO_NORMS, items };
  const rows = works.flatMap((work, student) =>
    progressOn(work, untimed).map((own): Row => ({ own, student, timeAllowance: work.timeAllowance })),
  );
  const byItem = Map.groupBy(rows, ({ own }) => own.item);
  const groups = items.map(({ id }) => byItem.get(id) ?? []);
  for (const habit of HABITS) {
    const shown = groups.map((group) => group.flatMap(({ own }) => SHOWS_HABIT[habit](own) ?? []).map(Number));
    const overall = mean(shown.flat()) ?? 0;
    items.forEach(({ rates }, item) => {
      rates[habit] = (sum(shown[item]) + PRIOR_STUDENTS * overall) / (shown[item].length + PRIOR_STUDENTS);
    });
  }
  const { times, ...overall } = fitTimes(groups, works.length);
  return {
    ...overall,
    items: items.map((item, k) => ({ ...item, time: times[k], fastSeconds: times[k] && fifthPercentile(groups[k]) })),
  };
}

/** A hard item may be left blank by most, so a fifth will do. Some who worked on it will only have pressed a button to go on. */
function answeredBy(all: Work["items"]): ItemNorm["answeredBy"] {
  const worked = all.filter(({ firstWork }) => firstWork !== undefined);
  if (worked.length < 0.2 * all.length) return undefined;
  const answered = worked.filter(({ firstAnswer }) => firstAnswer !== undefined);
  return answered.length >= 0.85 * worked.length ? "answer" : "work";
}

/**
 * A new student is under it one time in twenty, however few it rests on: it is at rank (n + 1) / 20, and where that is
 * before the first, the log-normal model's.
 */
function fifthPercentile(group: readonly Row[]): number {
  const logs = group.flatMap(({ own }) => (own.state === "done" && own.seconds > 0 ? Math.log(own.seconds) : []));
  const rank = (logs.length + 1) / 20;
  const spread = (deviation(logs) ?? 0) * (1 + 1.5 / logs.length);
  return Math.exp(rank < 1 ? (mean(logs) ?? 0) - Z_90 * spread : (quantile(logs, (rank - 1) / (logs.length - 1)) ?? 0));
}

interface Row {
  own: ItemProgress;
  student: number;
  timeAllowance: number;
}

interface Timed {
  student: number;
  logTime: number;
  logPause: number;
}

/** The times of those who did the item in earnest, with none counted as over ten times the median. */
function earnestTimes(group: readonly Row[]): Timed[] {
  const done = group.filter(({ own }) => own.state === "done");
  const timed = done.filter(({ own }) => own.seconds > 0);
  const stillOn = group.filter(({ own }) => own.state === "open").length;
  if (timed.length < Math.max(FEWEST_STUDENTS, stillOn, 0.75 * done.length)) return [];
  const middle = median(timed, ({ own }) => own.seconds) as number;
  const shift = (UNFINISHED_SHIFT * stillOn) / (stillOn + timed.length);
  return timed
    .filter(({ own }) => own.seconds >= GUESS_SHARE * middle)
    .map(({ own, student, timeAllowance }) => {
      const logOf = (seconds: number): number => Math.log(Math.min(seconds, 10 * middle) / timeAllowance) + shift;
      return { student, logTime: logOf(own.seconds), logPause: logOf(own.longestPause) };
    });
}

/** Which items' times are fixed. Where all seem so, the clock is coarse or the students are alike. */
function fixedTimes(samples: readonly Timed[][]): boolean[] {
  const areFixed = samples.map((sample) => {
    const [low, high] = [0.2, 0.8].map((share) => quantile(sample, share, ({ logTime }) => logTime) as number);
    return high - low < FIXED_RANGE;
  });
  const isAnyFree = samples.some(({ length }, item) => length > 0 && !areFixed[item]);
  return areFixed.map((isFixed) => isFixed && isAnyFree);
}

function fitTimes(
  groups: readonly Row[][],
  students: number,
): Pick<Norms, "speedVariance" | "anyItem"> & { times: (TimeNorm | undefined)[] } {
  const samples = groups.map(earnestTimes);
  const count = sum(samples, (sample) => sample.length);
  if (count === 0) return { speedVariance: 0, times: [] };
  const fixed = fixedTimes(samples);
  const spreadOf = (value: (own: Timed) => number): number[] =>
    shrunk(
      samples,
      samples.map((sample) => variance(sample, value) ?? 0),
    );
  let intensities = samples.map((sample) => mean(sample, ({ logTime }) => logTime) ?? 0);
  const totals = spreadOf(({ logTime }) => logTime);
  let noise = totals.map((total) => (1 - USUAL_SPEED_SHARE) * total);
  let speedVariance = USUAL_SPEED_SHARE * (mean(totals) as number);
  // EM, with speed as the missing data.
  for (let round = 0; round < ROUNDS; round++) {
    const precisions = new Float64Array(students).fill(1 / speedVariance);
    const speeds = new Float64Array(students);
    const timed = new Set<number>();
    samples.forEach((sample, item) => {
      if (fixed[item]) return;
      for (const { student, logTime } of sample) {
        precisions[student] += 1 / noise[item];
        speeds[student] += (intensities[item] - logTime) / noise[item];
        timed.add(student);
      }
    });
    for (const student of timed) speeds[student] /= precisions[student];
    const centre = mean(timed, (student) => speeds[student]) as number;
    for (const student of timed) speeds[student] -= centre;
    intensities = samples.map((sample, item) =>
      fixed[item] ? intensities[item] : (mean(sample, ({ student, logTime }) => logTime + speeds[student]) ?? 0),
    );
    const squares = samples.map((sample, item) =>
      fixed[item]
        ? totals[item]
        : (mean(
            sample,
            ({ student, logTime }) => (logTime + speeds[student] - intensities[item]) ** 2 + 1 / precisions[student],
          ) ?? 0),
    );
    noise = shrunk(samples, squares);
    speedVariance = Math.max(LEAST_VARIANCE, mean(timed, (own) => speeds[own] ** 2 + 1 / precisions[own]) as number);
  }
  const pauseVariances = spreadOf(({ logPause }) => logPause);
  const times = samples.map((sample, item): TimeNorm | undefined =>
    sample.length === 0
      ? undefined
      : {
          intensity: intensities[item],
          // The intensity's own error matters where it rests on a few classmates.
          noiseVariance: noise[item] * (1 + 1 / sample.length),
          pause: mean(sample, ({ logPause }) => logPause) as number,
          pauseSd: Math.sqrt(pauseVariances[item] * (1 + 1 / sample.length)),
          fixed: fixed[item] || undefined,
        },
  );
  return { speedVariance, times, anyItem: anyItemOf(times.filter((time) => time !== undefined)) };
}

function shrunk(samples: readonly Timed[][], variances: readonly number[]): number[] {
  const pooled = sum(samples, ({ length }, item) => length * variances[item]) / sum(samples, ({ length }) => length);
  return samples.map(({ length }, item) =>
    Math.max(LEAST_VARIANCE, (length * variances[item] + PRIOR_STUDENTS * pooled) / (length + PRIOR_STUDENTS)),
  );
}

/** Until several items are known, they are taken to differ as they usually do: by this SD of ln time. */
const USUAL_ITEM_SD = 0.5;

function anyItemOf(times: readonly TimeNorm[]): TimeNorm {
  const average = (value: (time: TimeNorm) => number): number => mean(times, value) as number;
  const between = (value: (time: TimeNorm) => number): number =>
    ((times.length - 1) * (deviation(times, value) ?? 0) ** 2 + 2 * USUAL_ITEM_SD ** 2) / (times.length + 1);
  return {
    intensity: average(({ intensity }) => intensity),
    noiseVariance: average(({ noiseVariance }) => noiseVariance) + between(({ intensity }) => intensity),
    pause: average(({ pause }) => pause),
    pauseSd: Math.sqrt(average(({ pauseSd }) => pauseSd ** 2) + between(({ pause }) => pause)),
  };
}
