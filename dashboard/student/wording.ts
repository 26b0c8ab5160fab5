/** The words of `<workings-student>`. */
import type { ArchetypeEstimate } from "../../core/estimate.ts";
import type { StyleEstimate } from "../../core/pace/estimate.ts";
import { counted, percent } from "../../core/text.ts";
import type { WordingTable } from "../base/wording.ts";
import { type Chance, type Count, duration, type LiveWords } from "../live/wording.ts";

type Since = { since: Date };

const day = (at: Date): string => at.toLocaleDateString("en-GB", { dateStyle: "medium" });

/** The SDK's own names for actions. Any other is the host's, and is shown as it is. */
const ACTIONS = new Map<string, (what: string) => string>([
  ["enter", () => "Opened it"],
  ["leave", () => "Left it"],
  ["hidden", () => "Left the page"],
  ["visible", () => "Came back to the page"],
  ["focus", () => "Went into an answer box"],
  ["input", () => "Set a value"],
  ["scroll", () => "Scrolled"],
  ["type", (how) => (how === "delete" ? "Deleted text" : how === "paste" ? "Pasted" : "Typed")],
  ["choose", (what) => `Chose ${what}`],
  ["unchoose", (what) => `Took back ${what}`],
  ["answer", (what) => `Answered ${what}`],
  ["click", (what) => `Clicked ${what}`],
  ["drag", (what) => `Picked up ${what}`],
  ["drop", (what) => `Dropped ${what.replace(":", " on ")}`],
  ["tool", (what) => `Used ${what.replace(":", ": ")}`],
]);

export function actionInEnglish({ action }: { action: string }): string {
  const [verb, ...rest] = action.split(":");
  return ACTIONS.get(verb)?.(rest.join(":")).trim() ?? action;
}

export const STUDENT_WORDING = {
  "student.heading": "Student",
  "student.unchosen": "Choose a student to see their work.",
  "student.absent": "This student has no work in this class.",
  "student.time": "Time taken",
  "student.extraTime": ({ allowance }: { allowance: number }) =>
    `${percent(allowance)} of the standard time is allowed`,
  "student.flags": "Why they need a look",
  "student.basis.model": "Compared with past students.",
  "student.basis.classmates": "Compared with their classmates.",
  "student.basis.default": "By a rule of thumb, as there is nobody to compare with yet.",
  "student.showItem": ({ title, seconds }: { title: string; seconds?: number }) =>
    seconds === undefined ? title : `${title} (${duration(seconds)})`,
  "student.manner": "Way of working",
  "student.style": ({ label }: StyleEstimate) => `${label}.`,
  "student.archetype": ({ label }: ArchetypeEstimate) => `Their marks are most like this group's: ${label}.`,
  "student.pacing": ({ percent }: Chance) => `The chance that they use their time well is about ${percent}%.`,
  "student.outOfTime": ({ percent }: Chance) => `The chance that they run out of time is about ${percent}%.`,

  "student.timeline": "Their work, step by step",
  "student.noWork": "Nothing has been recorded yet.",
  "student.chart": "Ability after each step, with its range. Below it is the time spent at each step.",
  "student.chartTimes": "The time spent at each step.",
  "student.axis.top": "Strongest",
  "student.axis.middle": "Average",
  "student.axis.bottom": "Weakest",
  "student.slider": "Step",
  "student.step": ({ step, of }: { step: number; of: number }) => `Step ${step} of ${of}`,
  "student.previous": "Previous",
  "student.next": "Next",
  "student.visit": ({ visit, at, seconds }: { visit: number; at?: number; seconds?: number }) =>
    (visit > 1 ? `Came back to it (visit ${visit})` : "First visit") +
    (at ? `, ${duration(at)} into the test` : "") +
    (seconds ? `, for ${duration(seconds)}.` : "."),
  "student.returnsLater": "They came back to it later.",
  "student.result": "Result",
  "student.strategy": "Strategy",
  "student.likelyStrategy": ({ label }: { label: string }) => `${label} (not certain)`,
  "student.abilityAfter": "Ability so far",
  "student.actions": "What they did",
  "student.action": actionInEnglish,
  "student.repeated": ({ action, count }: Count & { action: string }) => `${action} ×${count}`,
  "student.offset": ({ seconds }: { seconds: number }) =>
    `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`,
  "student.items": "Question by question",
  "student.spent": "Time",
  "student.visits": ({ count }: Count) => counted(count, "visit"),

  "student.history": "Their attempts",
  "student.noHistory": "This is their only attempt.",
  "student.test": "Test",
  "student.date": ({ at }: { at: Date }) => day(at),
  "student.thisAttempt": "This attempt",
  "student.change": "Change",
  "student.growth.up": ({ since }: Since) => `Clearly up since ${day(since)}`,
  "student.growth.down": ({ since }: Since) => `Clearly down since ${day(since)}`,
  "student.growth.unclear": ({ since }: Since) => `No clear change since ${day(since)}`,
} satisfies WordingTable;

export type StudentWords = LiveWords & typeof STUDENT_WORDING;
