/** What this browser remembers of its sitting. Every tab shares it, so it is read afresh each time. */
import type { Submission } from "./host.ts";
import type { Progress } from "./panel.ts";
import type { Answer } from "./question-view.ts";

export interface Memory extends Partial<Pick<Progress, "trace" | "open">> {
  student?: string;
  /** What has been filled in on the open question. */
  draft?: Answer;
  /** Answers that the server has yet to mark. */
  waiting?: Submission[];
}

const KEY = "workings-demo";
/** Stands in where the browser denies the page storage. */
let inPage: Memory = {};

export function recall(): Memory {
  try {
    return JSON.parse(localStorage.getItem(KEY) ?? "null") ?? inPage;
  } catch {
    return inPage;
  }
}

export function remember(changes: Memory): void {
  inPage = { ...recall(), ...changes };
  try {
    localStorage.setItem(KEY, JSON.stringify(inPage));
  } catch {
    // The test goes on, and a reload starts it afresh.
  }
}
