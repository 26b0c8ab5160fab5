/**
 * Automatic capture. Listeners are passive and run in the capture phase, so that they neither delay the page nor miss
 * an event that it stops. Each document and open shadow root gets its own, because some events never leave theirs.
 */
import { guarded, type OnError } from "../guarded.ts";
import { ACTION, BLOCK, closest, composedAncestors, IGNORE, ITEM, ITEM_TYPE, isElement } from "./markup.ts";
import { CONTINUOUS, createNamers } from "./name-actions.ts";
import type { Visits } from "./visits.ts";

type Root = Document | ShadowRoot;

const IGNORED = `[${IGNORE}],input[type=password]`;
/** The attributes by which pages show, hide and change items. */
const SHOWING = [ITEM, "hidden", "open", "class", "style"];
/** Scrolling or sliding with no pause this long is one gesture. */
const GESTURE_GAP_MS = 500;
/** Changes to the page are gathered for this long before looking at which items show. */
const SETTLE_MS = 30;

export function watchPage(visits: Visits, report: OnError, signal: AbortSignal): void {
  const roots = new Set<Root>();
  const actions = createActionRecorder(visits);
  const followItems = createItemFollower(visits, roots);
  let timer: ReturnType<typeof setTimeout> | undefined;

  const settle = guarded(() => {
    clearTimeout(timer);
    timer = undefined;
    if (!signal.aborted) followItems();
  }, report);
  const settleSoon = (): void => {
    timer ??= setTimeout(settle, SETTLE_MS);
  };
  const onEvent = guarded((event: Event) => {
    const target = event.composedPath()[0] as Node;
    // A shadow root that was attached to an element already in the page causes no mutation.
    watch(target.getRootNode() as Root);
    if (timer) settle();
    actions.handle(event, target);
  }, report);
  const onLoad = guarded((event: Event) => discover(event.target), report);
  const observer = new MutationObserver(
    guarded((mutations) => {
      for (const { addedNodes } of mutations) addedNodes.forEach(discover);
      settleSoon();
    }, report),
  );

  function watch(root: Root | null | undefined): void {
    if (!root || roots.has(root) || isElement(root)) return;
    roots.add(root);
    const listening = { capture: true, passive: true, signal };
    for (const type of actions.types) root.addEventListener(type, onEvent, listening);
    root.addEventListener("load", onLoad, listening);
    observer.observe(root, { subtree: true, childList: true, attributeFilter: SHOWING });
    for (const child of root.children) discover(child);
    settleSoon();
  }

  function discover(node: unknown): void {
    if (!isElement(node)) return;
    for (const element of [node, ...node.querySelectorAll("*")]) {
      watch(element.shadowRoot ?? (element as HTMLIFrameElement).contentDocument);
    }
  }

  signal.addEventListener("abort", () => observer.disconnect());
  watch(document);
}

interface ActionRecorder {
  types: string[];
  handle(event: Event, target: Node): void;
}

function createActionRecorder(visits: Visits): ActionRecorder {
  const namers = createNamers();
  const handled = new WeakSet<Event>();
  const lastSeen: Record<string, number> = {};
  const continuesGesture = (action: string): boolean => {
    const previous = lastSeen[action] ?? -Infinity;
    lastSeen[action] = performance.now();
    return lastSeen[action] - previous < GESTURE_GAP_MS;
  };
  return {
    types: Object.keys(namers),
    handle(event, target) {
      if (handled.has(event)) return;
      handled.add(event);
      const path = composedAncestors(target);
      const item = closest(path, `[${ITEM}]`);
      // Outside the items, only scrolling and what the host has named count, against the item that is open.
      const counts = item || (visits.current() && (event.type === "scroll" || closest(path, `[${ACTION}]`)));
      const action = counts && !closest(path, IGNORED) && namers[event.type](event, path);
      if (!action || (CONTINUOUS.includes(action) && continuesGesture(action))) return;
      if (item) enterElement(visits, item);
      visits.act(action);
    },
  };
}

/** Enters an item when it alone is shown, and leaves it when it goes. Among several, only an action enters one. */
function createItemFollower(visits: Visits, roots: Set<Root>): () => void {
  let before: (string | null)[] = [];
  return () => {
    for (const root of roots) {
      if (!("host" in root ? root.host.isConnected : root.defaultView)) roots.delete(root);
    }
    const elements = [...roots]
      .flatMap((root) => [...root.querySelectorAll(`[${ITEM}]`)])
      .filter((element) => element.getClientRects().length);
    const shown = [...new Set(elements.map((element) => element.getAttribute(ITEM)))];
    const current = visits.current();
    const isNewlyAlone = shown.length === 1 && (before.length !== 1 || before[0] !== shown[0]);
    if (current && before.includes(current) && !shown.includes(current)) visits.leave();
    before = shown;
    if (isNewlyAlone) enterElement(visits, elements[0]);
  };
}

function enterElement(visits: Visits, element: Element): void {
  const block = closest(composedAncestors(element), `[${BLOCK}]`)?.getAttribute(BLOCK) ?? undefined;
  visits.enter(element.getAttribute(ITEM) ?? "", element.getAttribute(ITEM_TYPE) ?? undefined, block);
}
