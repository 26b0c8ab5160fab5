/** The head of a student's view: their figures, their flags with the evidence, and how they work. */
import { html, type TemplateResult } from "lit";
import type { Flag } from "../../core/flags/flag.ts";
import type { TimelineStep } from "../../sdk/client/index.ts";
import { abilityBar, wordAbility } from "../live/ability.ts";
import { figure, wordActivity, wordProgress } from "../live/parts.ts";
import { marksOf, wholePercent } from "../live/standing.ts";
import { type StudentScene, secondsOn } from "./work.ts";

export function figures(scene: StudentScene): TemplateResult {
  const { words, attempt, activity } = scene;
  const { seconds, timeAllowance: allowance = 1, estimate, progress } = attempt;
  const marks = marksOf(attempt);
  const ability = progress.reached > 0 ? estimate?.ability : undefined;
  const worded = ability && wordAbility(ability, words);
  const note = (text?: string): TemplateResult => html`<small>${text}</small>`;
  return html`<dl class="figures">
    ${figure(words["class.progress"], wordProgress(scene, attempt, activity), note(wordActivity(scene, attempt, activity)))}
    ${marks && figure(words["class.marks"], words["live.marks"](marks))}
    ${seconds > 0 ? figure(words["student.time"], words["live.duration"]({ seconds }), allowance === 1 ? "" : note(words["student.extraTime"]({ allowance }))) : undefined}
    ${worded && figure(words["class.ability"], worded.headline, html`${abilityBar(ability)}${note(ability.thinReason ? scene.say(ability.thinReason) : worded.range)}`)}
  </dl>`;
}

/** Each item that a flag rests on is a button that takes the timeline there. */
export function flagEvidence(
  scene: StudentScene,
  steps: TimelineStep[],
  show: (item: string) => void,
): TemplateResult | undefined {
  const { words, attempt } = scene;
  if (attempt.flags.length === 0) return undefined;
  const visits = Map.groupBy(steps, ({ item }) => item);
  const draw = (flag: Flag): TemplateResult => {
    const { values } = flag;
    const items = "items" in values ? values.items : "item" in values && values.item ? [values.item] : [];
    // The timeline's time on an open item ends at its last event, and the flag's runs on to now.
    const button = (item: string): TemplateResult =>
      html`<button class="link" @click=${() => show(item)}>${words["student.showItem"]({
        title: scene.titleOf(item),
        seconds: "items" in values ? secondsOn(visits.get(item) ?? []) : undefined,
      })}</button>`;
    return html`<li class="evidence"><b>${words[`flag.${flag.code}`]}</b>
      <p>${scene.say(flag)} ${"basis" in values ? words[`student.basis.${values.basis}`] : ""}</p>
      <p class="chips">${items.map(button)}</p></li>`;
  };
  return html`<h3>${words["student.flags"]}</h3><ul class="stack tight">${attempt.flags.map(draw)}</ul>`;
}

/** A model stores an archetype's label as text, which may list items by id: "…; weaker on Q2, Q6 and Q9". */
export const withTitles = (label: string, titleOf: (item: string) => string): string =>
  label.replace(/(?<= on |, | and ).+?(?=, | and |;|$)/g, (item) => titleOf(item));

/** Only what the evidence is enough for. */
export function manner({
  words,
  attempt: { estimate },
  activity,
  say,
  titleOf,
}: StudentScene): TemplateResult | undefined {
  const { style, archetype, pacing, outOfTime, messages = [] } = estimate ?? {};
  // Both forecasts are as at the last event, so they do not hold for a student who has since gone quiet.
  const isAtWork = activity === "working";
  const lines = [
    style && !style.thin && words["student.style"](style),
    archetype &&
      !archetype.thin &&
      !archetype.fitsNone &&
      words["student.archetype"]({ ...archetype, label: withTitles(archetype.label, titleOf) }),
    isAtWork && pacing && !pacing.thin && words["student.pacing"]({ percent: wholePercent(pacing.pEfficient) }),
    isAtWork &&
      outOfTime?.itemsLeft &&
      !outOfTime.thin &&
      words["student.outOfTime"]({ percent: wholePercent(outOfTime.probability) }),
  ].filter(Boolean);
  if (lines.length + messages.length === 0) return undefined;
  return html`<h3>${words["student.manner"]}</h3>
    <div>${lines.map((line) => html`<p>${line}</p>`)}${messages.map((message) => html`<small>${say(message)}</small>`)}</div>`;
}
