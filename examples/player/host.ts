/** The player's own server, which knows the student and the answers, and holds the Workings API key. */
import type { ActionEvent } from "workings/sdk";
import type { Answer } from "./question-view.ts";

export interface Sitting {
  student: string;
  attempt: string;
  token: string;
  marks: Record<string, number>;
  /** From earlier page loads, for scoring on the device. */
  events: ActionEvent[];
}

export interface Marking {
  mark: number;
  maximum: number;
  working: string;
}

/** Starts a sitting, or returns a student's own with a fresh token. */
export const openSitting = (student?: string): Promise<Sitting> => post("/demo/sittings", { student });

export const markAnswer = (student: string, item: string, answer: Answer): Promise<Marking> =>
  post("/demo/answers", { student, item, answer });

async function post<Result>(path: string, body: object): Promise<Result> {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => undefined);
  if (!response?.ok) throw new Error("The server could not be reached. Nothing is lost: try again in a moment.");
  return response.json();
}
