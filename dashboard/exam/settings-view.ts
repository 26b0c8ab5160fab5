/** What the marks are set against: boundaries, an earlier mock and the test's model. None of it needs the file. */
import { html, type TemplateResult } from "lit";
import type { GradeBoundaries } from "../../core/cohort/analysis.ts";
import type { AnalysedSheet, SheetSummary } from "../../protocol/cohorts.ts";
import { button, type Choices, card, checkbox, chooser, fileButton, textField } from "../base/controls.ts";
import { editBoundaries } from "./boundaries-form.ts";
import { pairQuestions, pairStudents, unpairedQuestions, unpairedStudents } from "./pairings.ts";
import type { Screen, Words } from "./screen.ts";

/** Newest first, and dated, so that two of one name are told apart. */
export function sheetChoices(words: Words, sheets: SheetSummary[] = []): Choices {
  const taken = new Set<string>();
  const choices = sheets.map(({ id, name, title = name, uploadedAt, revisedAt = uploadedAt }): Choices[0] => {
    const dated = words["exam.dated"]({ name: title, date: new Date(revisedAt) });
    let label = dated;
    for (let count = 2; taken.has(label); count++) label = `${dated} (${count})`;
    taken.add(label);
    return [id, label];
  });
  return choices.reverse();
}

export function settingsView(screen: Screen, saved: AnalysedSheet): TemplateResult {
  const { words, session, ask } = screen;
  const { options } = session;
  const { grades, title } = saved.analysis;
  const others = sheetChoices(words, session.sheets).filter(([id]) => id !== saved.id);
  const unpaired = unpairedStudents(screen).length;
  const summary = ({ tier, unit, grades }: GradeBoundaries): TemplateResult =>
    html`<p class="actions">${tier && html`<b>${tier}</b>`}${grades.map((each) => html`<span class="tag">${words["exam.boundaries.least"]({ ...each, unit })}</span>`)}</p>`;
  const rename = (): void =>
    ask({
      title: words["exam.rename"],
      body: () => textField(words["exam.title"], "title", title),
      answer: (fields) => session.change({ title: fields("title") }),
    });
  const remove = (): void =>
    ask({
      title: words["exam.delete.title"]({ name: saved.title ?? saved.name }),
      body: () => html`<p>${words["exam.delete.lead"]}</p>`,
      confirm: words["exam.delete.confirm"],
      answer: () => session.delete(saved.id),
    });
  return html`<div class="cards">
    ${card(
      words["exam.option.boundaries"],
      html`${grades.length > 0 ? grades.map(summary) : html`<p class="soft">${words["report.grades.none"]}</p>`}
        <p>${button(words[grades.length > 0 ? "exam.boundaries.change" : "exam.boundaries.enter"], () => editBoundaries(screen), "primary")}</p>`,
    )}
    ${card(
      words["exam.earlier.heading"],
      html`${chooser(words["exam.earlier.choose"], [["", words["exam.earlier.none"]], ...others], options.earlier, (earlier) => session.change({ earlier, earlierStudents: undefined }))}
        <div class="actions">
          ${fileButton(words["exam.earlier.upload"], (files) => session.addEarlier(files))}
          ${options.earlier && unpaired > 0 ? button(words["exam.earlier.pair"]({ count: unpaired }), () => pairStudents(screen)) : undefined}
        </div>`,
    )}
    ${card(
      words["exam.model.heading"],
      html`<p class="soft">${words["exam.model.lead"]}</p>
        ${checkbox(words["exam.model.use"], Boolean(options.model), (isOn) => session.change({ model: isOn ? "current" : undefined }))}
        ${options.model && unpairedQuestions(screen).ours.length > 0 ? html`<p>${button(words["exam.option.questionMap"], () => pairQuestions(screen))}</p>` : undefined}`,
    )}
    ${card(words["exam.this"], html`<div class="actions">${button(words["exam.rename"], rename)}${button(words["exam.delete"], remove)}</div>`)}
  </div>`;
}
