import { expect, test } from "vitest";
import { labellerFor } from "../../dashboard/exam/labels.ts";
import { archetypesSection } from "../../reports/cohort/patterns.ts";
import { REPORT_WORDING } from "../../reports/cohort/wording.ts";
import { analyse, mockRows } from "../analysis/support.ts";

test("archetypes are named with the host's titles, in the host's language", async () => {
  const shift = ({ index }, { id }) => (index % 2 ? 3 : -3) * (id <= 3 ? 1 : id <= 6 ? -1 : 0);
  const analysis = await analyse(mockRows({ students: 200, questions: 8, shift }).toSpliced(2, 1));
  const shown = (part, words = REPORT_WORDING) => String(archetypesSection(part, new Map(), words).body);
  for (const { label } of analysis.archetypes.profiles) expect(shown(analysis)).toContain(label);

  const labelling = {
    nameOf: String,
    titleOf: (id) => `Title ${id}`,
    word: ({ code }) => code,
    hidesIds: true,
    itemOf: String,
  };
  const titled = labellerFor(analysis, labelling).label(analysis);
  expect(shown(titled)).toMatch(/stronger on Title \d.*; weaker on Title \d/);
  const french = {
    ...REPORT_WORDING,
    "report.archetypes.label": ({ level, weaker }) => `Niveau ${level}, faible en ${weaker}`,
    "report.archetypes.verdict": ({ profiles }) => `${profiles.length} groupes`,
  };
  expect(shown(titled, french)).toMatch(/\d groupes.*Niveau \d, faible en Title/s);
});
