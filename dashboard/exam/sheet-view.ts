/** How the marks were read, and every way to correct that. */
import { html, type TemplateResult } from "lit";
import type { SheetLayout } from "../../core/cohort/layout.ts";
import { button, card, chooser, fileButton, saveFile } from "../base/controls.ts";
import { choicesUnder, correctTable } from "./corrections.ts";
import { sheetGrid } from "./grid.ts";
import { issuesCard } from "./issues.ts";
import { takeFiles } from "./replacing.ts";
import type { Part, Screen } from "./screen.ts";
import { currentLayout, layoutIn, type ShownTable, shownTables } from "./tables.ts";

export function sheetView(screen: Screen): TemplateResult {
  const { words, session, say } = screen;
  const analysis = session.areFilesSaved ? session.saved?.analysis : undefined;
  const tables = shownTables(session);
  const notes = analysis?.messages.map((message) => html`<li>${say(message)}</li>`) ?? [];
  return html`${session.files || session.isOnline ? undefined : filesAgain(screen)}
    ${analysis && issuesCard(screen, analysis, tables)}
    ${tablesCard(screen, tables)}
    ${session.files || session.isOnline ? rulesCard(screen) : undefined}
    ${notes.length > 0 ? card(words["report.reading.heading"], html`<ul class="notes">${notes}</ul>`) : undefined}`;
}

function filesAgain(screen: Screen): TemplateResult {
  const { words, session } = screen;
  const name = session.saved?.name ?? "";
  const take = (files: File[]): unknown => takeFiles(screen, files, true);
  return html`<div class="card actions spread"><p>${words["exam.again.lead"]({ name })}</p>
    ${fileButton(words["exam.again.choose"], take, { kind: "primary" })}</div>`;
}

function tablesCard(screen: Screen, tables: ShownTable[]): Part {
  const { words, session, view, go } = screen;
  const shown = tables[view.table ?? -1] ?? tables.find(({ sheet }) => sheet.role === "marks") ?? tables[0];
  if (!shown) return undefined;
  const { table, sheet, grid } = shown;
  const tab = (each: ShownTable, index: number): TemplateResult =>
    html`<button class="button" aria-pressed=${each === shown} @click=${() => go({ table: index, cell: undefined })}>
      ${(each.sheet.role === "marks" && each.table.name) || each.grid.name}
      ${each.sheet.role === "marks" ? undefined : html`<span class="tag faint">${words[`exam.tab.${each.sheet.role}`]}</span>`}</button>`;
  const setRole = (role: SheetLayout["role"] = "marks"): unknown => session.change({ layout: shown.withRole(role) });
  const asEarlier = (): unknown => {
    const { encoding, blanks, attempt } = session.options;
    const reading = { encoding, blanks, attempt, sheets: [grid.name], title: grid.name };
    return session.addEarlier(session.files ?? [], reading, { layout: shown.withRole("ignore") });
  };
  const hasOtherMarks = tables.some((each) => each.grid !== grid && each.sheet.role === "marks");
  const hasTabs = tables.some((each) => each.grid !== grid);
  return card(
    words["exam.grid.heading"],
    html`${tables.length > 1 ? html`<div class="actions" role="group" aria-label=${words["exam.grid.tables"]}>${tables.map(tab)}</div>` : undefined}
      <div class="actions bottom">
        ${hasTabs ? chooser(words["exam.grid.role"], choicesUnder(words, "exam.tab."), sheet.role, setRole) : undefined}
        ${sheet.role === "marks" ? button(words["exam.table.change"], () => correctTable(screen, shown)) : undefined}
        ${hasOtherMarks ? button(words["exam.grid.asEarlier"], asEarlier) : undefined}
        ${sheet.role === "marks" && tables.length > 1 ? html`<span class="soft">${words["exam.table.summary"](table)}</span>` : undefined}
      </div>
      <p class="soft" id="grid-help">${words["exam.grid.help"]}</p>
      ${sheetGrid(screen, shown)}`,
  );
}

export const encodingChooser = ({ words, session }: Screen): TemplateResult =>
  chooser(
    words["exam.option.encoding"],
    choicesUnder(words, "exam.encoding."),
    session.options.encoding ?? "utf-8",
    (encoding) => session.change({ encoding }),
  );

export const bankButton = ({ words, session }: Screen): TemplateResult =>
  fileButton(words["exam.option.bank"], ([bank]) => session.change({ bank }), { multiple: false });

export const afreshButton = ({ words, session }: Screen): Part =>
  session.options.layout && button(words["exam.layout.afresh"], () => session.change({ layout: undefined }));

function rulesCard(screen: Screen): TemplateResult {
  const { words, session } = screen;
  const { options, isOnline } = session;
  const layout = currentLayout(session);
  const loadLayout = async ([file]: File[]): Promise<void> => {
    const saved = layoutIn(await file.text());
    if (saved) return session.change({ layout: saved });
    screen.ask({ title: words["exam.layout.invalid"]({ name: file.name }), confirm: words["exam.close"], answer() {} });
  };
  const hasCorrections = Object.keys({ ...options.cells, ...options.joins }).length > 0;
  const files = html`<div class="actions">
      ${bankButton(screen)}
      ${options.bank || options.keepBank ? button(words["exam.bank.remove"], () => session.change({ bank: undefined, keepBank: undefined })) : undefined}
      ${layout && button(words["exam.layout.save"], () => saveFile("layout.json", JSON.stringify(layout), "application/json"))}
      ${fileButton(words["exam.layout.load"], loadLayout, { accept: ".json", multiple: false })}
      ${afreshButton(screen)}
      ${hasCorrections ? button(words["exam.cell.restore"], () => session.change({ cells: undefined, joins: undefined })) : undefined}
    </div>
    <p class="soft">${words["exam.rules.help"]}</p>`;
  return card(
    words["exam.rules.heading"],
    html`<div class="fields">
        ${chooser<"zero" | "missing">(words["exam.option.blanks"], [["", words["exam.rules.automatic"]], ...choicesUnder(words, "exam.blanks.")], options.blanks, (blanks) => session.change({ blanks }))}
        ${chooser<"first" | "last" | "best">(words["exam.option.attempt"], choicesUnder(words, "exam.attempt."), options.attempt ?? "first", (attempt) => session.change({ attempt }))}
        ${isOnline ? undefined : encodingChooser(screen)}
      </div>
      ${isOnline ? undefined : files}`,
  );
}
