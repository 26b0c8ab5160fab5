/**
 * Results as HTML, under Node or in a browser. A chart is escaped markup: add `chartStyles` to the page once, then
 * set `element.innerHTML = String(reteachList(analysis))`.
 */
export type { CohortAnalysis } from "../core/cohort/analysis.ts";
export { counted, decimal, percent } from "../core/text.ts";
export { bar } from "./charts/bar.ts";
export { heatGrid, heatLegend } from "./charts/heat-grid.ts";
export { chartStyles } from "./charts/styles.ts";
export { distributionChart, gradeChart, questionTable, topicChart } from "./cohort/charts.ts";
export { optionTables } from "./cohort/distractors.ts";
export { archetypeGrid, classGrid, passGrid, studentGrid } from "./cohort/grids.ts";
export { needsList } from "./cohort/needs.ts";
export type { ReportOptions } from "./cohort/options.ts";
export { cohortReport } from "./cohort/report.ts";
export { reteachList } from "./cohort/reteach.ts";
export { cohortWorkbook } from "./cohort/workbook.ts";
export { type ModelReportOptions, modelReport } from "./inspect/report.ts";
export { type Content, type Html, html } from "./page/html.ts";
export { type Column, table } from "./page/table.ts";
export * from "./study/index.ts";
