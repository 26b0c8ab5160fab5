/** Ability after each step as a line in its band, over a bar for each step's time. */
import { html, svg, type TemplateResult } from "lit";
import type { TimelineStep } from "../../sdk/client/index.ts";
import { percentileOf } from "../live/ability.ts";
import type { Scene } from "../live/parts.ts";
import type { Outcome } from "../live/standing.ts";
import type { StudentWords } from "./wording.ts";

interface Chart {
  steps: TimelineStep[];
  outcomes: Outcome[];
  chosen: number;
  choose(step: number): void;
}

/** Each plot is one unit wide for a step and 100 high, and is stretched to fit. Its labels are HTML, so they are not. */
export function timelineChart(
  { words }: Scene<StudentWords>,
  { steps, outcomes, chosen, choose }: Chart,
): TemplateResult {
  const plot = (kind: string, marks: unknown): TemplateResult => {
    const onClick = (event: MouseEvent): void => {
      const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
      choose(Math.floor((steps.length * (event.clientX - left)) / width));
    };
    return html`<svg class=${kind} viewBox="0 0 ${steps.length} 100" preserveAspectRatio="none" @click=${onClick}>
      <rect class="chosen" x=${chosen} width="1" height="100"/>${marks}</svg>`;
  };
  const longest = steps.reduce((most, { seconds = 0 }) => Math.max(most, seconds), 0);
  const bars = steps.map(({ seconds = 0 }, step) => {
    const height = longest > 0 ? Math.max(6, (100 * seconds) / longest) : 100;
    return svg`<rect class=${outcomes[step]} x=${step + 0.12} width="0.76" y=${100 - height} height=${height}/>`;
  });
  const curve = abilityCurve(steps, words);
  const axis = (labels: string[]): TemplateResult =>
    html`<div class="axis">${labels.map((label) => html`<span>${label}</span>`)}</div>`;
  const label = words[curve ? "student.chart" : "student.chartTimes"];
  return html`<figure><div class="chart" aria-hidden="true">
      ${curve && html`${axis(curve.labels)}${plot("curve", curve.marks)}`}
      ${axis(longest > 0 ? [words["live.duration"]({ seconds: longest })] : [])}${plot("times", bars)}
    </div><figcaption class="small">${label}</figcaption></figure>`;
}

function abilityCurve(steps: TimelineStep[], words: StudentWords): { labels: string[]; marks: unknown } | undefined {
  const known = steps.flatMap(({ ability }, step) => (ability ? { step, ...ability } : []));
  if (known.length === 0) return undefined;
  const isTheta = known[0].scale === "theta";
  const least = Math.min(...known.map(({ interval }) => interval[0]));
  const most = Math.max(...known.map(({ interval }) => interval[1]));
  const y = (value: number): number => 100 - (isTheta ? percentileOf(value) : (100 * (value - least)) / (most - least));
  // The first and last points reach the edges, so that one step alone still has a width.
  const points = [
    { ...known[0], step: known[0].step - 0.5 },
    ...known,
    { ...known[known.length - 1], step: steps.length - 0.5 },
  ];
  const line = (pick: (point: (typeof known)[number]) => number): string[] =>
    points.map((point) => `${point.step + 0.5},${y(pick(point)).toFixed(1)}`);
  const band = [...line(({ interval }) => interval[1]), ...line(({ interval }) => interval[0]).reverse()];
  return {
    labels: isTheta
      ? [words["student.axis.top"], words["student.axis.middle"], words["student.axis.bottom"]]
      : [most, (most + least) / 2, least].map((value) => words["live.number"]({ value })),
    marks: svg`<line x2=${steps.length} y1="50" y2="50"/><polygon points=${band.join(" ")}/>
      <polyline points=${line(({ estimate }) => estimate).join(" ")}/>`,
  };
}
