/** An answer is kept on the device until the server has marked it, so the test goes on without a connection. */
import { type Marking, markAnswer, type Submission } from "./host.ts";
import { recall, remember } from "./memory.ts";
import type { Answer } from "./question-view.ts";

export interface Answers {
  /** Resolves once the answer is marked, or has been left to send later. */
  submit(item: string, answer: Answer): Promise<void>;
  sendWaiting(): Promise<void>;
  isWaiting(item: string): boolean;
}

const RETRY_MS = 2000;

export function keepAnswers(student: string, onMarked: (item: string, marking: Marking) => void): Answers {
  const waiting = (): Submission[] => recall().waiting ?? [];
  let sending: Promise<void> | undefined;
  let timer: number | undefined;

  async function send(): Promise<void> {
    for (let [next] = waiting(); next; [next] = waiting()) {
      const marking = await markAnswer(next);
      remember({ waiting: waiting().filter(({ id }) => id !== next.id) });
      if (next.student === student) onMarked(next.item, marking);
    }
  }

  function sendWaiting(): Promise<void> {
    clearTimeout(timer);
    sending ??= send()
      .catch(() => {
        timer = window.setTimeout(sendWaiting, RETRY_MS);
      })
      .finally(() => {
        sending = undefined;
      });
    return sending;
  }

  return {
    sendWaiting,
    isWaiting: (item) => waiting().some((one) => one.student === student && one.item === item),
    submit(item, answer) {
      const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
      remember({ waiting: [...waiting(), { id, student, item, answer }] });
      return sendWaiting();
    },
  };
}
