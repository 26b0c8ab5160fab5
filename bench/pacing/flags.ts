/**
 * Replays logs as classes of 28 who start together, and counts the students ever flagged. Real logs have no truth, so every
 * flag on one is counted as a false alarm. Hits are on one student a class, whose log is altered from its middle on.
 */
import { range } from "d3-array";
import { type ActionEvent, type Attempt, firstMinutes } from "../../core/attempt.ts";
import { flagsAt } from "../../core/flags/flag.ts";
import { scheduleFlags } from "../../core/flags/schedule.ts";
import type { PaceModel } from "../../core/pace/model.ts";
import { summariseWork } from "../../core/pace/work.ts";
import { percent } from "../../core/text.ts";
import { printRow } from "../table.ts";

const CLASS_SIZE = 28;
const MOST_CLASSES = 15;
const LOOKS = 40;

export const secondsOf = ({ events }: Attempt): number => (events.at(-1)?.time ?? 0) - (events[0].time ?? 0);

type Basis = "model" | "classmates" | "alone";

/** For each student, the flags that a teacher would ever have seen. */
function replay(students: readonly Attempt[], basis: Basis, model: PaceModel): Set<string>[] {
  const seen = students.map(() => new Set<string>());
  const longest = Math.max(...students.map(secondsOf));
  for (const look of range(1, LOOKS + 2)) {
    const now = (look * longest) / LOOKS;
    const works = students.map((whole) =>
      summariseWork(now > secondsOf(whole) ? { ...whole, finished: true } : firstMinutes(whole, now / 60)),
    );
    const schedules =
      basis === "alone"
        ? works.flatMap((work) => scheduleFlags([work]))
        : scheduleFlags(works, basis === "model" ? model : undefined);
    schedules.forEach((schedule, row) => {
      for (const { code } of flagsAt(schedule, now - (works[row].elapsed ?? 0))) seen[row].add(code);
    });
  }
  return seen;
}

/** Gives each event's gap from the one before, in place of its own. */
function retimed(events: readonly ActionEvent[], gapOf: (gap: number, place: number) => number): ActionEvent[] {
  let time = 0;
  return events.map((event, place) => {
    time += gapOf((event.time ?? 0) - (events[Math.max(0, place - 1)].time ?? 0), place);
    return { ...event, time };
  });
}

/** Each alters a log from the first visit to its middle item, or gives undefined where this log could not show it. */
const PLANTS: Record<string, (events: ActionEvent[], middle: number, model: PaceModel) => ActionEvent[] | undefined> = {
  // Eight times the usual time and at least twelve minutes, with a scroll every half minute.
  stuck(events, middle, { items }) {
    const { item } = events[middle];
    const usual = Math.exp(items.find(({ id }) => id === item)?.time?.intensity ?? 0);
    const scrolls = range(Math.max(720, 8 * usual) / 30).map(() => ({ ...events[middle], action: "scroll" }));
    const longer = events.toSpliced(middle + 1, 0, ...scrolls);
    return retimed(longer, (gap, place) => (place > middle && place <= middle + scrolls.length ? 30 : gap));
  },
  idle: (events, middle) => retimed(events, (gap, place) => (place === middle + 1 ? gap + 900 : gap)),
  rushing: (events, middle) =>
    middle > 0 ? retimed(events, (gap, place) => (place > middle ? gap / 15 : gap)) : undefined,
  skipping(events, middle) {
    const kept = events.filter(({ action }, place) => place < middle || action === "enter" || action === "leave");
    return middle > 0 && kept.length < events.length && events[0].action === "enter" ? kept : undefined;
  },
};

function planted(attempt: Attempt, code: string, model: PaceModel): Attempt | undefined {
  const items = [...new Set(attempt.events.map(({ item }) => item))];
  const middle = attempt.events.findIndex(({ item }) => item === items[items.length >> 1]);
  const events = PLANTS[code](attempt.events, middle, model);
  return events && { ...attempt, events, marks: code === "skipping" ? undefined : attempt.marks, choices: undefined };
}

export function flagRows(name: string, attempts: readonly Attempt[], model: PaceModel): void {
  const classes = range(Math.min(MOST_CLASSES, Math.floor(attempts.length / CLASS_SIZE))).map((k) =>
    attempts.slice(k * CLASS_SIZE, (k + 1) * CLASS_SIZE),
  );
  for (const basis of ["model", "classmates", "alone"] as const) {
    const untouched = classes.flatMap((students) => replay(students, basis, model));
    const shares = Object.keys(PLANTS).map((code) => {
      const hits = classes.flatMap(([first, ...others]) => {
        const altered = planted(first, code, model);
        return altered ? replay([altered, ...(basis === "classmates" ? others : [])], basis, model)[0].has(code) : [];
      });
      const alarms = (100 * untouched.filter((flags) => flags.has(code)).length) / untouched.length;
      const found = hits.length > 0 ? percent(hits.filter(Boolean).length / hits.length) : "–";
      return `${code} ${alarms.toFixed(1)}% / ${found}`;
    });
    printRow(`${name}: students flagged / plants found, ${basis}`, shares.join(", "));
  }
}
