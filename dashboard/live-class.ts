import { ApiError, type Client, type CohortAttempt, type StopWatching } from "../sdk/client/index.ts";
import { classFigures, classTable, classWarnings, inOrder } from "./class-table.ts";
import { render, requireElement } from "./dom.ts";

const abilityOf = ({ estimate }: CohortAttempt): number => estimate?.ability?.estimate ?? 0;

const ORDERS: Record<string, (a: CohortAttempt, b: CohortAttempt) => number> = {
  student: (a, b) => inOrder(a.student, b.student),
  need: (a, b) => b.flags.length - a.flags.length || abilityOf(a) - abilityOf(b),
  ability: (a, b) => abilityOf(b) - abilityOf(a),
};

export function runLiveClass(client: Client, cohort: string): void {
  const order = requireElement<HTMLSelectElement>("#order");
  const pause = requireElement("#pause");
  let attempts: CohortAttempt[] = [];
  let stop: StopWatching | undefined;

  function redraw(): void {
    render(requireElement("#class-figures"), classFigures(attempts));
    render(requireElement("#class-warnings"), classWarnings(attempts));
    render(requireElement("#class-table"), classTable(attempts.toSorted(ORDERS[order.value])));
  }

  function onChange(latest: CohortAttempt[]): void {
    attempts = latest;
    showState("Live");
    redraw();
  }

  function onError(error: unknown): void {
    stop?.();
    const lapsed = error instanceof ApiError && (error.status === 401 || error.status === 403);
    showState(lapsed ? "Stopped" : "Reconnecting");
    if (lapsed)
      requireElement("#fault").textContent = "Your access has run out. Open the dashboard again from your course.";
    // Watching afresh redraws on the first answer, even where nothing has changed.
    else stop = later(follow);
  }

  function follow(): void {
    stop = client.watchCohort(cohort, onChange, { onError });
  }

  order.onchange = redraw;
  pause.onclick = () => {
    const pausing = pause.textContent === "Pause";
    pause.textContent = pausing ? "Resume" : "Pause";
    if (!pausing) return follow();
    stop?.();
    showState("Paused");
  };
  follow();
}

function showState(state: string): void {
  const tag = requireElement("#class-state");
  if (tag.textContent !== state) tag.textContent = state;
  tag.className = state === "Live" ? "tag good" : "tag warm";
}

function later(work: () => void): () => void {
  const timer = setTimeout(work, 3000);
  return () => clearTimeout(timer);
}
