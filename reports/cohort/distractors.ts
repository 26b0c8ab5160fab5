/** Who chose what, on each multiple-choice question. */
import type { CohortAnalysis, OptionResult, QuestionResult } from "../../core/cohort/analysis.ts";
import { percent, questionLabel } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { type Html, html } from "../page/html.ts";
import type { Section } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { shortened, withTopic } from "./names.ts";
import { REPORT_WORDING, type ReportWording } from "./wording.ts";

const THIRDS = ["weakest", "middle", "strongest"] as const;

export function distractorsSection(analysis: CohortAnalysis, words: ReportWording): Section | undefined {
  if (!analysis.questions.some(({ optionResults }) => optionResults)) return undefined;
  return {
    id: "options",
    heading: words["report.options.heading"],
    lead: words["report.options.lead"],
    body: optionTables(analysis, words),
  };
}

/**
 * For each multiple-choice question, the share of students who chose each option, by ability. It is empty without any.
 *
 * @returns Escaped markup, which needs `chartStyles`.
 * @example
 * panel.innerHTML = String(optionTables(analysis));
 */
export function optionTables({ questions }: CohortAnalysis, words: ReportWording = REPORT_WORDING): Html {
  return html`<div class="wk-options">${questions.map((question) => optionTable(question, words))}</div>`;
}

function optionTable(question: QuestionResult, words: ReportWording): Html | undefined {
  const { id, optionResults, likelyKey } = question;
  if (!optionResults) return undefined;
  const hasThirds = optionResults.some(({ byThird }) => byThird.some((share) => share !== null));
  const columns: Column<OptionResult>[] = [
    {
      heading: words["report.options.option"],
      cell: ({ option, isKey }) => [
        shortened(option),
        isKey && html` <span role="img" aria-label="${words["report.options.key"]}">✓</span>`,
      ],
    },
    { heading: words["report.options.all"], cell: ({ share, isKey }) => bar(share, { warm: !isKey }) },
    ...(hasThirds ? THIRDS : []).map(
      (level, third): Column<OptionResult> => ({
        heading: words[`report.options.${level}`],
        cell: ({ byThird }) => percent(byThird[third]),
        numeric: true,
      }),
    ),
  ];
  const warning =
    likelyKey !== undefined &&
    html` <b class="wk-alert">${words["report.options.checkKey"]({ name: shortened(likelyKey) })}</b>`;
  return html`<div><p><strong>${withTopic(question)}</strong>${warning}</p>${table(words["report.options.caption"]({ name: questionLabel(id) }), columns, optionResults)}</div>`;
}
