/** Reasons to distrust the model as a whole, and the other things that training said. */
import type { Manifest } from "../../core/bundle.ts";
import type { ClassFigures, Compared } from "../../core/figures.ts";
import type { Message } from "../../core/messages/index.ts";
import { type ScriptedBehaviour, version1Caution } from "../../core/model-card.ts";
import { type Content, html } from "../page/html.ts";
import { BEHAVIOURS } from "./sensitivity.ts";
import { figure, points, share } from "./wording.ts";

/** Of training's messages, those that limit what an estimate means, and those that a finding about an item says better. */
const CAUTIONS: Message["code"][] = ["forms-unlinked", "few-students-with-marks", "link-weak"];
const ABOUT_ITEMS: Message["code"][] = ["items-with-few-marks", "items-reversed", "link-items-drifted"];

/** Giving up on items is evidence, so only a gain from it is a fault. */
const MAY_COST: ScriptedBehaviour["behaviour"][] = ["skipping failed items", "guessing at failed items"];

const LIMITS = { reliability: 0.7, calibration: 0.05, coverage: 0.8, shiftInSds: 0.2, groupBiasInSds: 0.1 };
/** With fewer, ten bins' calibration error is above the limit by chance alone. */
const FEWEST_FOR_CALIBRATION = 2000;

const messagesOf = ({ card }: Manifest): Message[] => [...(card.messages ?? []), ...(card.marks?.messages ?? [])];

export const trainingNotes = (manifest: Manifest): Message[] =>
  messagesOf(manifest).filter(({ code }) => !CAUTIONS.includes(code) && !ABOUT_ITEMS.includes(code));

export function cautionsOf(manifest: Manifest, word: (message: Message) => string): Content[] {
  const { logs, observed } = manifest.card;
  const { allItems, pacing, ability, byGroup = [] } = logs?.heldOut ?? {};
  const see = (anchor: string, text: string): Content => html`${text} <a href="#${anchor}">See the figures</a>`;
  const ofChances = (what: string, compared: Compared<ClassFigures> | undefined): Content => {
    if (!compared) return undefined;
    const { count, model, flat } = compared;
    if (model.logLoss >= flat.logLoss)
      return see(
        "accuracy",
        `The logs do not predict ${what} any better than the overall rate does, so do not act on those chances.`,
      );
    if (count < FEWEST_FOR_CALIBRATION || model.calibrationError < LIMITS.calibration) return undefined;
    return see("calibration", `The chances given for ${what} are out by ${points(model.calibrationError)} on average.`);
  };
  const served = logs?.scripted && (ability?.logsAndMarks ?? ability?.model);
  const abilitySd = served ? served.rmse / served.rmseInSds : Number.NaN;
  const moving = (logs?.scripted ?? [])
    .filter(
      ({ behaviour, meanShift }) =>
        (MAY_COST.includes(behaviour) ? meanShift : Math.abs(meanShift)) >= LIMITS.shiftInSds,
    )
    .map(
      ({ behaviour, meanShift }) =>
        `${BEHAVIOURS[behaviour]} ${meanShift > 0 ? "adds" : "costs"} ${figure(Math.abs(meanShift))} SD.`,
    );
  const reliability = observed?.reliability ?? 1;
  return [
    version1Caution(manifest),
    ...messagesOf(manifest).flatMap((message) => (CAUTIONS.includes(message.code) ? word(message) : [])),
    reliability < LIMITS.reliability &&
      see(
        "scale",
        `Students' marks give only a rough ability (reliability ${figure(reliability)}). Give each student more items, or items nearer their level, before you decide anything about one student.`,
      ),
    ofChances("a right answer", allItems),
    ofChances("good use of time", pacing),
    served &&
      served.coverage !== null &&
      served.coverage < LIMITS.coverage &&
      see("accuracy", `Ability's 90% intervals held the true value for only ${share(served.coverage)} of students.`),
    moving.length > 0 &&
      see(
        "sensitivity",
        `Behaviour alone can move a student's ability. ${moving.join(" ")} Where the stakes are high, use the ability from marks alone, which every estimate also gives.`,
      ),
    ...byGroup.map(({ name, figures }) => {
      const withLogs = (figures.ability?.logsAndMarks?.bias ?? 0) / abilitySd;
      const added = Math.abs(withLogs) - Math.abs((figures.ability?.marksAlone?.bias ?? 0) / abilitySd);
      return (
        added >= LIMITS.groupBiasInSds &&
        see(
          "groups",
          `Reading the logs ${withLogs > 0 ? "overrates" : "underrates"} the group “${name}” by ${figure(added)} SD more than marks alone do. Consider training without times.`,
        )
      );
    }),
  ].filter(Boolean);
}
