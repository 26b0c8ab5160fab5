/** The form for grade boundaries, with a set for each tier. */
import { pairs, range } from "d3-array";
import { html } from "lit";
import type { GradeBoundaries } from "../../core/cohort/analysis.ts";
import { boundariesFor, formatBoundaries, parseTierBoundaries } from "../../core/cohort/boundaries.ts";
import { button, selectField } from "../base/controls.ts";
import { choicesUnder } from "./corrections.ts";
import type { Fields, Screen } from "./screen.ts";

/** Those characters divide one grade from the next. */
const GRADE_NAME = "[^=:,;]+";

/** Grades are ranked by their totals, so a slip would silently put an 8 above a 9. In some countries 1 is the best. */
function outOfOrder({ grades }: GradeBoundaries, usual: string[]): string[] {
  const known = usual.flatMap((name) => grades.find(({ grade }) => grade === name) ?? []);
  const steps = pairs(known, (above, below) => Math.sign(above.from - below.from));
  return steps.flatMap((step, index) => (step === steps[0] ? [] : known[index].grade));
}

export function editBoundaries({ words, session, ask, go }: Screen): void {
  const { options, saved } = session;
  const current = options.boundaries ? parseTierBoundaries(options.boundaries) : (saved?.analysis.grades ?? []);
  const tiers = [...new Set(saved?.analysis.students.map(({ tier }) => tier) ?? [undefined])];
  const usual = words["exam.boundaries.usual"].split(" ");
  const sets = tiers.map((tier) => {
    const own = boundariesFor(current, { tier });
    const grades = own?.grades ?? usual.map((grade) => ({ grade, from: undefined }));
    return { tier, unit: own?.unit, grades, rows: grades.length };
  });
  const fieldset = (set: (typeof sets)[0], index: number): unknown => {
    const row = (place: number): unknown => html`<div class="pair">
      <input name="grade-${index}-${place}" value=${set.grades[place]?.grade ?? ""} pattern=${GRADE_NAME} maxlength="20" autocomplete="off" aria-label=${words["exam.boundaries.grade"]({ place: place + 1 })}>
      <input name="from-${index}-${place}" value=${set.grades[place]?.from ?? ""} type="number" min="0" step="any" aria-label=${words["exam.boundaries.from"]({ place: place + 1 })}></div>`;
    const addRow = (): void => {
      go({}, `[name=grade-${index}-${set.rows++}]`);
    };
    return html`<fieldset class="stack"><legend>${set.tier ?? words[tiers.length > 1 ? "exam.boundaries.others" : "report.everyone"]}</legend>
      ${selectField(words["exam.boundaries.unit"], `unit-${index}`, choicesUnder(words, "exam.scale."), set.unit)}
      <div class="rows"><div class="pair soft" aria-hidden="true"><span>${words["report.grade"]}</span><span>${words["report.grades.from"]}</span></div>${range(set.rows).map(row)}</div>
      <p>${button(words["exam.boundaries.add"], addRow)}</p></fieldset>`;
  };
  const entered = (fields: Fields): GradeBoundaries[] =>
    sets.flatMap(({ tier, rows }, index) => {
      const grades = range(rows).flatMap((place) => {
        const from = fields(`from-${index}-${place}`);
        return from ? { grade: fields(`grade-${index}-${place}`) ?? "", from: Number(from) } : [];
      });
      return grades.length > 0 ? { tier, unit: fields(`unit-${index}`) as GradeBoundaries["unit"], grades } : [];
    });
  ask({
    title: words["exam.option.boundaries"],
    body: () =>
      html`<p class="soft">${words["exam.boundaries.lead"]}</p><div class="fields top">${sets.map(fieldset)}</div>`,
    answer(fields) {
      const boundaries = entered(fields).map(formatBoundaries).join(";") || undefined;
      try {
        if (boundaries) parseTierBoundaries(boundaries);
      } catch {
        return words["exam.boundaries.invalid"];
      }
      const [grade] = entered(fields).flatMap((set) => outOfOrder(set, usual));
      return grade ? words["exam.boundaries.disordered"]({ grade }) : session.change({ boundaries });
    },
  });
}
