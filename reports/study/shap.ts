/** The PISA study's SHAP summary: what the networks lean on. */
import type { InputImportance, ItemResult, TargetResult } from "../../core/study.ts";
import { decimal, formatList, percent } from "../../core/text.ts";
import { bar } from "../charts/bar.ts";
import { type Content, type Html, html } from "../page/html.ts";
import { footnote, sideBySide } from "../page/page.ts";
import { type Column, table } from "../page/table.ts";
import { configurationName } from "./wording.ts";

const explained = ({ configurations }: TargetResult): TargetResult["configurations"] =>
  configurations.filter(({ shap }) => shap);

/** `unit` is that of the network's output. Nothing for a study from before SHAP was kept. */
export function shapTables(target: TargetResult, heading: string, unit: string): Content {
  const tables = explained(target).map(({ shap, ...configuration }): Html => {
    const { top = [], sequenceShare = 1 } = shap ?? {};
    const columns: Column<InputImportance>[] = [
      { heading: "Input", cell: ({ name }) => name },
      { heading: "Kind", cell: ({ kind }) => (kind === "action" ? "Action" : "Expert") },
      {
        heading: "Mean |SHAP|",
        cell: ({ importance, kind }) =>
          bar(importance / top[0].importance, { text: decimal(importance, 3), warm: kind === "expert" }),
      },
    ];
    const name = configurationName(configuration);
    const lead = configuration.expert
      ? `${name}: ${percent(sequenceShare)} actions, ${percent(1 - sequenceShare)} expert features.`
      : `${name}: actions alone.`;
    return html`<p>${lead}</p>${top.length > 0 ? table(`What ${name} leans on`, columns, top) : html`<p>It gives every student the same.</p>`}`;
  });
  return (
    tables.length > 0 &&
    html`<h3>${heading}</h3>${sideBySide(...tables)}
      ${footnote(`How far each input moves a held-out student's prediction, in ${unit}, in the first fold. It shows what the network uses, and not what causes a result.`)}`
  );
}

export function shapByItem(items: readonly ItemResult[]): Content {
  const rows = items.flatMap((item) => {
    const shap = explained(item).find(({ expert }) => expert)?.shap;
    return shap ? { item: item.item, ...shap } : [];
  });
  const columns: Column<(typeof rows)[number]>[] = [
    { heading: "Item", cell: ({ item }) => item },
    { heading: "Actions' share of SHAP", cell: ({ sequenceShare }) => bar(sequenceShare) },
    { heading: "Inputs that count most", cell: ({ top }) => formatList(top.slice(0, 3).map(({ name }) => name)) },
  ];
  return rows.length > 1 && html`<h3>What the networks lean on, by item</h3>${table("SHAP by item", columns, rows)}`;
}
