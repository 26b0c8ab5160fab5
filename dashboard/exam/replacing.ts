/** Other files for the exam that is open. A replacement cannot be undone, so the teacher is first told what it would cost. */
import { html } from "lit";
import type { StudentResult } from "../../core/cohort/analysis.ts";
import type { SheetPreview } from "../../protocol/cohorts.ts";
import { losesCorrections } from "./carry-over.ts";
import type { Screen } from "./screen.ts";

/** @param expectsSame Whether the teacher meant to choose the files that the exam was read from. */
export async function takeFiles(screen: Screen, files: File[], expectsSame = false): Promise<void> {
  const { words, session, ask } = screen;
  const { saved } = session;
  const found = await session.resume(files, () => takeFiles(screen, files, expectsSame));
  if (!found || found.isSame || !saved || session.saved?.id !== saved.id) return;
  const { preview } = found;
  const costs = [
    preview && lacksMost(saved.analysis.students, preview) && words["exam.replace.otherStudents"],
    losesCorrections(session.options, preview) && words["exam.replace.corrections"],
  ].filter(Boolean);
  if (costs.length === 0 && !expectsSame) return session.replaceFiles(files);
  ask({
    title: words[expectsSame ? "exam.again.differs" : "exam.replace.title"](saved),
    body: () => [...costs, words["exam.replace.lead"]].map((text) => html`<p>${text}</p>`),
    confirm: words["exam.replace"],
    answer: () => session.replaceFiles(files),
    alternative: { label: words["exam.namesake.keepBoth"], choose: () => session.add(files) },
  });
}

/** By words, since a name may be in one cell or two. */
function lacksMost(students: StudentResult[], { grids }: SheetPreview): boolean {
  const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const present = new Set(grids.flatMap(({ rows }) => rows.flatMap(({ cells }) => wordsIn(cells.join(" ")))));
  const missing = students.filter(({ student, name = student }) => wordsIn(name).some((word) => !present.has(word)));
  return missing.length > students.length / 2;
}
