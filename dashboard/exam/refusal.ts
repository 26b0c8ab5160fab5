/** Why the marks or a change were refused, beside the controls that mend it. */
import { html } from "lit";
import type { Message } from "../../core/messages/index.ts";
import type { ApiError } from "../../sdk/client/index.ts";
import { button, fileButton } from "../base/controls.ts";
import { editBoundaries } from "./boundaries-form.ts";
import { pairQuestions } from "./pairings.ts";
import { takeFiles } from "./replacing.ts";
import type { Part, Screen } from "./screen.ts";
import { afreshButton, bankButton, encodingChooser } from "./sheet-view.ts";
import { currentLayout } from "./tables.ts";

/** Refusals whose nearest reading adds tables together. */
const ABOUT_PAPERS: Message["code"][] = ["sittings-ambiguous", "tables-ambiguous"];

/** Undefined for a failure that trying again could mend. */
export function refusal(screen: Screen, error: Partial<ApiError>): Part {
  const { words, session, say, go, view } = screen;
  const { reason, code, layout } = error;
  const cause =
    code === "too-large"
      ? words["exam.refusal.tooLarge"]
      : code === "no-model"
        ? words["failure.no-model"]
        : reason && say(reason);
  if (!cause) return undefined;
  // This is not about the exam that is open.
  if (reason?.code === "no-marks-online")
    return box(cause, [
      button(words.tryAgain, () => session.failure?.retry()),
      button(words["exam.close"], () => session.dismissFailure()),
    ]);
  const { files, saved, canUndo, preview } = session;
  if (reason?.code === "sheet-changed-since")
    return box(cause, [button(words["exam.refusal.reopen"], () => session.open(saved?.id))]);
  const controls = [
    reason ? remedyFor(screen, reason) : code === "no-model" && comparisons(screen),
    layout &&
      button(words[reason && ABOUT_PAPERS.includes(reason.code) ? "exam.refusal.papers" : "exam.refusal.accept"], () =>
        session.change({ layout: currentLayout(session) }),
      ),
    canUndo && button(words["exam.undo"], () => session.undo()),
    files && afreshButton(screen),
    preview &&
      saved &&
      view.tab !== "sheet" &&
      button(words["exam.refusal.showSheet"], () => go({ tab: "sheet" }, ".panel")),
    files &&
      fileButton(words["exam.refusal.otherFile"], (others) =>
        saved ? takeFiles(screen, others) : session.replaceFiles(others),
      ),
    !canUndo &&
      button(words[files && saved ? "exam.refusal.keepOld" : "exam.close"], () =>
        session.open(saved?.id ?? view.sheet),
      ),
  ];
  return box(
    saved && (files || canUndo) ? `${cause} ${words["exam.refusal.unchanged"]}` : cause,
    controls.filter(Boolean),
  );
}

const box = (cause: string, controls: unknown[]): Part =>
  html`<div class="fault stack"><p role="alert">${cause}</p><div class="actions bottom">${controls}</div></div>`;

function remedyFor(screen: Screen, { code, values }: Message): Part {
  const { words } = screen;
  switch (code) {
    case "sittings-ambiguous":
      return html`${values.sheets.map((name) => button(words["exam.refusal.only"]({ name }), () => readOnly(screen, name, values.sheets)))}`;
    case "wrong-encoding":
      return encodingChooser(screen);
    case "bank-without-items":
    case "bank-cell-invalid":
    case "bank-item-repeated":
    case "key-missing":
    case "answers-not-marks":
      return bankButton(screen);
    case "boundary-too-high":
    case "boundaries-fit-nobody":
      return button(words["exam.boundaries.change"], () => editBoundaries(screen));
    case "question-map-unfit":
    case "no-question-in-model":
      return button(words["exam.option.questionMap"], () => pairQuestions(screen));
    default:
      return comparisons(screen);
  }
}

function readOnly({ session }: Screen, chosen: string, among: string[]): void {
  const layout = currentLayout(session);
  const sheets = layout?.sheets.map((sheet) =>
    sheet.name !== chosen && among.includes(sheet.name ?? "") ? { ...sheet, role: "ignore" as const } : sheet,
  );
  if (layout && sheets) session.change({ layout: { ...layout, sheets } });
}

/** Corrected marks may no longer fit what they were compared with. */
function comparisons({ words, session }: Screen): Part {
  const { earlier, model } = session.options;
  if (!earlier && !model) return undefined;
  return button(words["exam.refusal.compareWithNothing"], () =>
    session.change({ earlier: undefined, model: undefined }),
  );
}
