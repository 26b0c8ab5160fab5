/** What moves a student's estimate, other than how well they do. */
import type { Manifest } from "../../core/bundle.ts";
import type { CovariateUse, ScriptedBehaviour } from "../../core/model-card.ts";
import { formatList } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { type Content, html } from "../page/html.ts";
import { footnote, type Section, sideBySide } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { knownColumns } from "./columns.ts";
import { signed } from "./wording.ts";

export const BEHAVIOURS: Record<ScriptedBehaviour["behaviour"], string> = {
  waiting: "Taking three times as long",
  hurrying: "Working three times as fast",
  "extra clicks": "Clicking more on every item",
  "skipping failed items": "Skipping the items that they would fail",
  "guessing at failed items": "Guessing at once on the items that they would fail",
};

export function sensitivitySection({ card, logs, process, pace }: Manifest): Section | undefined {
  const { scripted = [], covariates = [] } = card.logs ?? {};
  const { actions = [], times } = logs?.layout.ignored ?? pace?.ignored ?? {};
  const ignored = [...actions.map((action) => `“${action}”`), ...(times ? ["all times"] : [])];
  const weights = process && [
    { name: "Time taken", share: process.weights.time },
    { name: "Which wrong option was chosen", share: process.weights.distractor },
    { name: "Actions", share: process.weights.processScore },
  ];
  if (scripted.length + covariates.length + ignored.length === 0 && !weights) return undefined;
  return {
    id: "sensitivity",
    heading: "Sensitivity",
    lead: "What moves a student's estimate, other than their marks.",
    body: [
      scripted.length > 0 && scriptedBlock(scripted),
      sideBySide(
        weights &&
          sharesBlock(
            "What ability reads beside marks",
            "Evidence",
            "Weight",
            weights,
            "Each has the weight that it earned on held-out students. At 0% it is not read.",
          ),
        covariates.length > 0 &&
          sharesBlock(
            "Your own features",
            "Feature",
            "Share of the differences between students",
            covariates,
            "Check that none is something that you would not judge a student by.",
          ),
      ),
      ignored.length > 0 && html`<p>Left out of every log: ${formatList(ignored, ignored.length)}.</p>`,
    ],
  };
}

function scriptedBlock(scripted: readonly ScriptedBehaviour[]): Content {
  const columns: Column<ScriptedBehaviour>[] = [
    { heading: "Behaviour", cell: ({ behaviour }) => BEHAVIOURS[behaviour] },
    ...knownColumns<ScriptedBehaviour>(
      [
        ["On average", ({ meanShift }) => meanShift, signed],
        ["Largest rise", ({ largestRise }) => largestRise, signed],
        ["Largest fall", ({ largestFall }) => largestFall, signed],
        ["Before marking", ({ meanShiftBeforeMarks }) => meanShiftBeforeMarks, signed],
      ],
      scripted,
    ),
  ];
  return html`<h3>Could a student game it?</h3><p>Students were scored again with the same marks and a changed log. This is how far their ability moved, in SDs: 0.1 is about four places in a hundred, for an average student.</p>${table("How behaviour moves ability", columns, scripted)}`;
}

function sharesBlock(
  title: string,
  what: string,
  measure: string,
  rows: readonly CovariateUse[],
  note: string,
): Content {
  const columns: Column<CovariateUse>[] = [
    { heading: what, cell: ({ name }) => name },
    { heading: measure, cell: ({ share }) => bar(share) },
  ];
  return html`<h3>${title}</h3>${table(title, columns, rows)}${footnote(note)}`;
}
