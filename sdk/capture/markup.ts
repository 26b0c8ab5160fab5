/** The attributes that a host puts on its page, and finding them across shadow roots and frames. */

export const ITEM = "data-workings-item";
export const ITEM_TYPE = "data-workings-item-type";
export const BLOCK = "data-workings-block";
export const ACTION = "data-workings-action";
export const NAME = "data-workings-name";
export const IGNORE = "data-workings-ignore";

/** By node type, because `instanceof` fails for another frame's nodes. */
export function isElement(node: unknown): node is Element {
  return (node as Node | undefined)?.nodeType === Node.ELEMENT_NODE;
}

/** The elements around a node as they are drawn, innermost first, out through slots, shadow roots and frames. */
export function composedAncestors(start: Node): Element[] {
  const elements: Element[] = [];
  for (let node: Node | null | undefined = start; node; node = composedParent(node)) {
    if (isElement(node)) elements.push(node);
  }
  return elements;
}

export function closest(elements: Element[], selector: string): Element | undefined {
  return elements.find((element) => element.matches(selector));
}

function composedParent(node: Node): Node | null | undefined {
  if (isElement(node)) return node.assignedSlot ?? node.parentNode;
  return node.parentNode ?? (node as ShadowRoot).host ?? (node as Document).defaultView?.frameElement;
}
