import type { Capture } from "workings/sdk";

/** Call it from the player's `notifyQti3ItemReady` event. */
export function captureQtiItem(capture: Capture, item: { identifier: string; $el: HTMLElement }): void {
  item.$el.dataset.workingsItem = item.identifier;
  // Choices are shuffled, so name them by identifier and not by place.
  for (const choice of item.$el.querySelectorAll<HTMLElement>("[data-identifier]")) {
    choice.dataset.workingsName = choice.dataset.identifier;
  }
  // The player drags with pointer events of its own, which the browser does not report as drag and drop.
  item.$el.addEventListener("pointerup", () => {
    const dragged = item.$el.querySelector<HTMLElement>(".dragging");
    if (dragged) capture.act(`drop:${dragged.dataset.identifier}`, item.identifier);
  });
}
