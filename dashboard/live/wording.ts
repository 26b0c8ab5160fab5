/** The words of `<workings-class>`, and those that it shares with the student and the item. */
import type { StrategyEstimate } from "../../core/strategies/estimate.ts";
import { counted, formatNumber } from "../../core/text.ts";
import type { BASE_WORDING, WordingTable } from "../base/wording.ts";

export type Count = { count: number };
export type Chance = { percent: number };
type Range = { low: number; high: number };
type Moment = { at: Date };

const clock = (at: Date): string => at.toLocaleTimeString("en-GB");
const score = new Intl.NumberFormat("en-GB", { maximumSignificantDigits: 3 }).format;

export function duration(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 59.5) return `${Math.round(seconds)} s`;
  if (minutes < 120) return `${minutes} min`;
  return minutes < 2880 ? counted(Math.round(minutes / 60), "hour") : counted(Math.round(minutes / 1440), "day");
}

/** The model quotes actions as they were logged: “tool:calculator”, “choose:*”. */
export const withPlainActions = (text: string): string =>
  text.replace(/“(?:tool:)?(.*?)(?::\*)?”/g, (_, action: string) => `“${action.replaceAll(":", " ")}”`);

export const LIVE_WORDING = {
  "live.live": "Live",
  "live.connecting": "Connecting",
  "live.paused": "Paused",
  "live.stale": "Not updating",
  "live.pause": "Pause",
  "live.resume": "Resume",
  "live.noAnswer": "The server is not answering. Trying again…",
  "live.asAt": ({ at }: Moment) => `This is how things stood at ${clock(at)}.`,
  "live.tryNow": "Try now",
  "live.doubt": "This estimate is less sure than usual.",
  "live.back": "Back",
  "live.duration": ({ seconds }: { seconds: number }) => duration(seconds),
  "live.number": ({ value }: { value: number }) => formatNumber(value),
  "live.marks": ({ total, outOf }: { total: number; outOf?: number }) =>
    outOf === undefined ? formatNumber(total) : `${formatNumber(total)} of ${formatNumber(outOf)}`,
  "live.progress": ({ reached, of }: { reached: number; of?: number }) =>
    of === undefined ? `${counted(reached, "question")} reached` : `${reached} of ${of} reached`,
  "live.adaptiveProgress": ({ reached, of }: { reached: number; of: number }) => `${reached} of up to ${of} reached`,
  "live.retake": ({ name, attempt }: { name: string; attempt: string }) => `${name} (${attempt})`,
  "live.strategy": ({ label }: Pick<StrategyEstimate, "id" | "label"> & { item: string }) => withPlainActions(label),
  "live.chance": ({ percent }: Chance) => `${percent}% likely to be right`,
  "live.cell": ({ title, outcome }: { title: string; outcome: string }) => `${title}: ${outcome}`,

  "activity.waiting": "Not started",
  "activity.working": ({ title }: { title?: string }) => (title ? `Working on ${title}` : "Working"),
  "activity.quiet": ({ seconds, title }: { seconds: number; title?: string }) =>
    `Last active ${duration(seconds)} ago${title ? `, on ${title}` : ""}`,
  "activity.timeUp": "Time is up",
  "activity.finished": "Finished",

  "outcome.full": "Full marks",
  "outcome.part": "Some marks",
  "outcome.scored": "Earned marks",
  "outcome.zero": "No marks",
  "outcome.rapid": "Very quick answer",
  "outcome.skipped": "Skipped",
  "outcome.now": "On it now",
  "outcome.seen": "Not marked yet",
  "outcome.ahead": "Not reached",

  "flag.idle": "Gone quiet",
  "flag.stuck": "May be stuck",
  "flag.short-of-time": "Short of time",
  "flag.rushing": "Rushing",
  "flag.skipping": "Skipping",

  "ability.above": "Above average",
  "ability.atLeast": "Average or above",
  "ability.around": "Around average",
  "ability.atMost": "Average or below",
  "ability.below": "Below average",
  "ability.unclear": "Not clear yet",
  "ability.thin": "Too little to go on",
  "ability.none": "No estimate",
  "ability.range": ({ low, high }: Range) => `Ahead of ${low === high ? low : `${low}–${high}`}% of past students`,
  "ability.score": ({ estimate }: { estimate: number }) => `Likely score ${score(estimate)}`,
  "ability.scoreRange": ({ low, high }: Range) => `Between ${score(low)} and ${score(high)}`,
  "ability.explained":
    "Ability is estimated from this one test, against the students who sat it in the past. “Around average” is the middle half of them. About 9 times in 10, the truth is within the range shown. It is not a grade.",

  "message.few-students-on-scale": ({ students }: { students: number }) =>
    `Only ${counted(students, "past student")} can be compared with.`,
  "message.scale-unlinked": () =>
    "Abilities may be comparable only between students who were given the same questions.",

  "class.heading": "Live class",
  "class.empty": "Nobody has started yet. Students appear here as they do.",
  "class.needALook": "Need a look",
  "class.working": "In progress",
  "class.finished": "Finished",
  "class.waiting": "Not started",
  "class.views": "Show",
  "class.students": "Students",
  "class.items": "Questions",
  "class.find": "Find",
  "class.nobodyFound": "Nobody has that name.",
  "class.orderBy": "Order by",
  "class.order.need": "Who needs a look",
  "class.order.name": "Name",
  "class.order.progress": "Least progress",
  "class.order.ability": "Lowest ability",
  "class.order.title": "Title",
  "class.order.hardest": "Hardest first",
  "class.student": "Student",
  "class.progress": "Progress",
  "class.marks": "Marks so far",
  "class.ability": "Ability",
  "class.item": "Question",
  "class.reached": "Reached by",
  "class.results": "How it went",
  "class.reachedBy": ({ count }: Count) => counted(count, "student"),
  "class.tally": ({ outcome, count }: Count & { outcome: string }) => `${outcome}: ${count}`,
  "class.chanceKey": "Not marked yet: the chance that it is right",
  "class.more": ({ count }: Count) => `Show ${formatNumber(count)} more`,
  "class.moreCells": ({ count }: Count) => `+${count}`,
  "class.noAbility":
    "Ability and strategies appear once this test has been sat and learnt from. Until then, students are compared with their classmates.",
  "class.notes": "About these estimates",
  "class.note": ({ count, note }: Count & { note: string }) => `${counted(count, "student")}: ${note}`,
  "class.unscored": "No estimate could be made from their work.",
} satisfies WordingTable;

export type LiveWords = typeof LIVE_WORDING & typeof BASE_WORDING;
