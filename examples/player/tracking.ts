/** All of the player's use of Workings: capture, and an estimate after each burst of actions. */
import type { Estimate } from "workings";
import { type ActionEvent, startCapture } from "workings/sdk";
import { createClient } from "workings/sdk/client";
import { loadOnDeviceScorer, type OnDeviceScorer } from "workings/sdk/on-device";
import { openSitting, PATIENCE_MS, type Sitting } from "./host.ts";

export interface Listeners {
  onEvent(event: ActionEvent): void;
  /** `estimate` is absent where the server is out of reach. */
  onEstimate(estimate: Estimate | undefined, onDevice: boolean): void;
}

export interface Tracking {
  leaveQuestion(): void;
  /** Resolves once `onEstimate` has heard of everything so far, which takes a few seconds at most. */
  refresh(): Promise<void>;
  scoreOnDevice(wanted: boolean): Promise<void>;
}

const QUIET_MS = 300;
const RETRY_MS = 3000;

export function startTracking(sitting: Sitting, { onEvent, onEstimate }: Listeners): Tracking {
  const { student, attempt, marks, events } = sitting;
  const token = async (): Promise<string> => (await openSitting(student)).token;
  const client = createClient({ url: location.origin, token });
  let scorer: OnDeviceScorer | undefined;
  let timer: number | undefined;
  let asked = 0;
  let heard = 0;

  const capture = startCapture({
    attempt,
    token,
    onEvent(event) {
      events.push(event);
      onEvent(event);
      refreshAfter(QUIET_MS);
    },
  });

  async function estimate(): Promise<Estimate | undefined> {
    if (scorer) return scorer.score({ student, events, marks });
    return (await capture.flush()) ? client.readEstimate(attempt) : undefined;
  }

  function refreshAfter(delay: number): void {
    clearTimeout(timer);
    timer = window.setTimeout(refresh, delay);
  }

  async function refresh(): Promise<void> {
    clearTimeout(timer);
    const turn = ++asked;
    const noAnswer = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
    const latest = await Promise.race([estimate().catch(() => undefined), noAnswer]);
    if (turn < heard) return;
    heard = turn;
    if (!latest) refreshAfter(RETRY_MS);
    onEstimate(latest, scorer !== undefined);
  }

  return {
    refresh,
    leaveQuestion: capture.leave,
    async scoreOnDevice(wanted) {
      await scorer?.release();
      scorer = undefined;
      if (wanted) scorer = await loadOnDeviceScorer({ attempt, token, wasm: "/demo/onnxruntime.wasm" });
      await refresh();
    },
  };
}
