/** The player's own server, which knows the student and the answers, and holds the Workings API key. */
import type { ActionEvent } from "workings/sdk";
import type { Answer } from "./question-view.ts";

export interface Sitting {
  student: string;
  attempt: string;
  token: string;
  marks: Record<string, number>;
  /** What the API holds of earlier page loads, for scoring on the device. */
  events: ActionEvent[];
}

export interface Submission {
  /** The same when it is sent again, which tells a retry from a second answer. */
  id: string;
  student: string;
  item: string;
  answer: Answer;
}

export interface Marking {
  mark: number;
  maximum: number;
  working: string;
  /** The mark is for another answer, which came first. */
  alreadyAnswered: boolean;
}

/** A connection that hangs is treated as one that is down. */
export const PATIENCE_MS = 5000;

/** Starts a sitting, or returns a student's own with a fresh token. */
export const openSitting = (student?: string): Promise<Sitting> => post("/demo/sittings", { student });

export const markAnswer = (submission: Submission): Promise<Marking> => post("/demo/answers", submission);

async function post<Result>(path: string, body: object): Promise<Result> {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, { ...request, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.json();
}
