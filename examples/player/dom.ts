import { type Content, html } from "workings/reports";

export function requireElement<E extends Element = HTMLElement>(selector: string, within: ParentNode = document): E {
  const element = within.querySelector<E>(selector);
  if (!element) throw new Error(`The page has no ${selector}.`);
  return element;
}

/** Replaces an element's content. Whatever is not already markup from `html` is escaped. */
export function render(element: Element, content: Content): void {
  element.innerHTML = String(html`${content}`);
}
