/** An attempt as a run of visits to items, with ability after each. */

import { type Attempt, secondsBetween } from "../../core/attempt.ts";
import { ownValue } from "../../core/own-value.ts";
import { scoreEach } from "../../core/score-each.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { TimelineStep } from "../../protocol/results.ts";
import { defineWorkerTasks } from "../../runtime/worker-tasks.ts";
import { bankOptions } from "../records/findings.ts";
import { firstWithin } from "../records/json-size.ts";
import { type Supplied, type SuppliedAnswer, withSupplies } from "./supplies.ts";

export const workerTasks = defineWorkerTasks(import.meta.url, { timelineOf });

/** Each is one scoring of the attempt so far. A longer timeline has ability at this many of its steps, evenly spread. */
const MOST_ESTIMATES = 100;

function timelineOf({
  input: { attempt, model, startedAt },
  supplies,
}: Supplied<{ attempt: Attempt; model?: string; startedAt: string }>): Promise<SuppliedAnswer<TimelineStep[]>> {
  return withSupplies(
    supplies,
    () => [model],
    async (bank, scorers) => {
      const steps = firstWithin(visitsOf(attempt), LIMITS.pageBytes);
      const scorer = scorers.get(model);
      if (!scorer) return steps;
      const stride = Math.ceil(steps.length / MOST_ESTIMATES);
      const places = [...steps.keys()].filter((place) => (steps.length - 1 - place) % stride === 0);
      const soFar = places.map((place) => upTo(attempt, steps, place));
      const outcomes = await scoreEach(scorer, soFar, {
        ...bankOptions(bank.record, scorer.bundle, startedAt),
        cache: true,
      });
      for (const [index, outcome] of outcomes.entries())
        if ("estimate" in outcome) steps[places[index]].ability = outcome.estimate.ability;
      return steps;
    },
  );
}

/** An item that has a mark and no event comes last. */
function visitsOf({ events, marks = {} }: Attempt): TimelineStep[] {
  const start = events.find(({ time }) => time !== undefined)?.time;
  const since = (from?: number, to?: number): number | undefined =>
    from === undefined || to === undefined ? undefined : secondsBetween(from, to);
  const firsts = [...events.keys()].filter((place) => events[place].item !== events[place - 1]?.item);
  const steps = firsts.map((firstEvent, index): TimelineStep => {
    const { item, time } = events[firstEvent];
    const end = events[firsts[index + 1] ?? events.length - 1].time;
    return { item, firstEvent, at: since(start, time), seconds: since(time, end) };
  });
  const lastVisits = new Map(steps.map((step) => [step.item, step]));
  for (const [item, step] of lastVisits) step.mark = ownValue(marks, item);
  const unvisited = Object.entries(marks).filter(([item]) => !lastVisits.has(item));
  return steps.concat(unvisited.map(([item, mark]) => ({ item, firstEvent: events.length, mark })));
}

/** A mark or a choice counts from the last visit to its item, as it may rest on work done then. */
function upTo(attempt: Attempt, steps: TimelineStep[], place: number): Attempt {
  if (place === steps.length - 1) return attempt;
  const later = new Set(steps.slice(place + 1).map(({ item }) => item));
  const settled = <T>(byItem: Record<string, T> = {}): Record<string, T> =>
    Object.fromEntries(Object.entries(byItem).filter(([item]) => !later.has(item)));
  const events = attempt.events.slice(0, steps[place + 1].firstEvent);
  return { ...attempt, events, marks: settled(attempt.marks), choices: settled(attempt.choices), finished: undefined };
}
