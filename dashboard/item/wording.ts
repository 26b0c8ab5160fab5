/** The words of `<workings-item>`. */
import type { Strategy } from "../../core/strategies/model.ts";
import { counted, percent } from "../../core/text.ts";
import type { WordingTable } from "../base/wording.ts";
import { type Count, type LiveWords, withPlainActions } from "../live/wording.ts";
import { actionInEnglish } from "../student/wording.ts";

type Share = Count & { of: number };

export const ITEM_WORDING = {
  "item.heading": "Question",
  "item.unchosen": "Choose a question to see how the class went about it.",
  "item.unreached": "Nobody in this class has reached this question yet.",
  "item.retired": "This question has been retired.",
  "item.changed":
    "Students have been going about this question differently from past students, so it does not count towards ability. Check whether it has been edited.",
  "item.topic": "Topic",
  "item.right": "Got it right",
  "item.rightMeans": "Over half marks, of those marked",
  "item.earned": "Earned marks",
  "item.earnedMeans": "Of those marked",
  "item.share": ({ count, of }: Share) => `${count} of ${of}`,
  "item.time": "Typical time",

  "item.strategies": "How they went about it",
  "item.noModel": "Strategies appear once enough students have sat this question, and it has been learnt from.",
  "item.noStrategies": "Past students did not fall into separate ways of working on this question.",
  "item.description": ({ description }: Strategy & { item: string }) => withPlainActions(description),
  "item.students": ({ count }: Count) => counted(count, "student"),
  "item.groupRight": ({ count, of }: Share) => `${count} of the ${of} marked got it right.`,
  "item.inPast": ({ share, passRate }: Pick<Strategy, "share" | "passRate">) =>
    `In the past, ${percent(share)} of students worked this way${passRate === undefined ? "" : `, and ${percent(passRate)} of them got it right`}.`,
  "item.unplaced": "Not placed",
  "item.unplacedMeans": "They have only opened it, or worked in a way not seen before.",

  "item.wrong": "Wrong answers",
  "item.wrongOrPart": "Wrong answers: half marks or fewer",
  "item.noneMarked": "Nobody's answer has been marked yet.",
  "item.noneWrong": "Nobody has got it wrong.",
  "item.answer": ({ answer }: { answer: string }) =>
    answer.includes(":") ? actionInEnglish({ action: answer }) : `Answered ${answer}`,
  "item.unrecorded": "Answer not recorded",
  "item.wrongInPast": ({ share }: { share: number }) => `A common mistake: ${percent(share)} of past students made it.`,
  "item.others": "Everyone else",
} satisfies WordingTable;

export type ItemWords = LiveWords & typeof ITEM_WORDING;
