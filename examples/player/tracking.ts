/** All of the player's use of Workings: capture, and an estimate after each burst of actions. */
import type { Estimate } from "workings";
import { type ActionEvent, startCapture } from "workings/sdk";
import { createClient } from "workings/sdk/client";
import { loadOnDeviceScorer, type OnDeviceScorer } from "workings/sdk/on-device";
import { openSitting, type Sitting } from "./host.ts";

export interface Listeners {
  onEvent(event: ActionEvent): void;
  /** `estimate` is absent where the server is out of reach. */
  onEstimate(estimate: Estimate | undefined, onDevice: boolean): void;
}

export interface Tracking {
  /** Ends the visit to the question, and resolves once the estimate takes in its mark. */
  finishQuestion(): Promise<void>;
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
  let refreshing = Promise.resolve();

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

  function refresh(): Promise<void> {
    clearTimeout(timer);
    refreshing = refreshing.then(async () => {
      const latest = await estimate().catch(() => undefined);
      if (!latest) refreshAfter(RETRY_MS);
      onEstimate(latest, scorer !== undefined);
    });
    return refreshing;
  }

  return {
    refresh,
    finishQuestion() {
      capture.leave();
      return refresh();
    },
    async scoreOnDevice(wanted) {
      await scorer?.release();
      scorer = undefined;
      if (wanted) scorer = await loadOnDeviceScorer({ attempt, token, wasm: "/demo/onnxruntime.wasm" });
      await refresh();
    },
  };
}
