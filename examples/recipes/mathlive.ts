import type { Capture } from "workings/sdk";

export function captureMathField(capture: Capture, field: HTMLElement, item: string): void {
  // One key can fire several events inside the field, and its on-screen keyboard lies outside the item.
  field.toggleAttribute("data-workings-ignore", true);
  field.addEventListener("focus", () => capture.enter(item));
  field.addEventListener("input", (event) => {
    capture.act((event as InputEvent).inputType?.startsWith("delete") ? "type:delete" : "type", item);
  });
}
