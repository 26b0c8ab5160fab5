/** The patterns in students' marks, and how their number was chosen. */
import { dot, lineY, text } from "@observablehq/plot";
import { min } from "d3-array";
import type { Manifest } from "../../core/bundle.ts";
import type { Archetype, MarksCard } from "../../core/marks/model.ts";
import { counted, formatNumber } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { PALETTE } from "../charts/plot.ts";
import { type Content, html } from "../page/html.ts";
import { footnote, type Section, sideBySide } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { chart } from "./chart.ts";

const COLUMNS: Column<Archetype>[] = [
  { heading: "Archetype", cell: ({ label }) => label },
  { heading: "Students", cell: (archetype) => bar(archetype.share) },
];

export function archetypesSection({ marks, card }: Manifest): Section | undefined {
  const { list = [], verdict = "The students' marks do not fall into groups.", thin } = marks?.archetypes ?? {};
  const curve = bicBlock(card.marks?.bic ?? [], list.length || 1);
  if (list.length === 0 && !curve) return undefined;
  return {
    id: "archetypes",
    heading: "Archetypes",
    lead: ["Groups of students with like patterns of marks.", verdict, thin].filter(Boolean).join(" "),
    body: sideBySide(list.length > 0 && html`<h3>The groups</h3>${table("Archetypes", COLUMNS, list)}`, curve),
  };
}

function bicBlock(tried: NonNullable<MarksCard["bic"]>, chosen: number): Content {
  if (tried.length < 2) return undefined;
  const lowest = min(tried, ({ bic }) => bic) as number;
  const place = { x: "classes", y: ({ bic }: { bic: number }) => bic - lowest };
  const kept = tried.filter(({ classes }) => classes === chosen);
  const finding = `BIC weighs how well the groups fit against how many there are, and lower is better. Groups were added until it rose, which left ${counted(chosen, "group")}.`;
  const drawn = chart(
    finding,
    { label: "Number of groups", ticks: Math.min(8, tried.length - 1), tickFormat: "d", inset: 12 },
    {
      label: "BIC above the lowest",
      type: "sqrt",
      tickFormat: (bic) => (bic < 10_000 ? formatNumber(bic) : `${bic / 1000}k`),
      insetBottom: 8,
    },
    [
      lineY(tried, { ...place, stroke: PALETTE[0] }),
      dot(tried, { ...place, fill: PALETTE[0] }),
      dot(kept, { ...place, fill: PALETTE[1], r: 5.5 }),
      text(kept, {
        ...place,
        text: () => "Chosen",
        dy: -20,
        fill: "currentColor",
        stroke: "var(--paper)",
        strokeWidth: 6,
      }),
    ],
  );
  return html`<h3>How many there are</h3>${drawn}${footnote(finding)}`;
}
