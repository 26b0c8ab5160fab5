/** Turns DOM events into action names. A name comes from the author's markup, never from what a student typed. */
import { ACTION, closest, NAME } from "./markup.ts";

/** `path` runs from the event's target outwards. */
type Namer = (event: Event, path: Element[]) => string | false | undefined;

const NATIVE_CHOICE = "input[type=radio],input[type=checkbox]";
const ARIA_CHOICE = "[role=radio],[role=checkbox],[role=switch],[role=option]";
const PICKER = "input:is([type=range],[type=color],[type=date],[type=time],[type=file])";
const BUTTON = "button,summary,a[href],[role=button],input:is([type=button],[type=submit],[type=reset],[type=image])";

/** These fire many times for one gesture. */
export const CONTINUOUS = ["scroll", "input"];

export function createNamers(): Record<string, Namer> {
  let dragged: string | undefined;
  let keyed: Element | undefined;
  return {
    // A custom choice may answer a key by itself, or by clicking itself: either way it counts once.
    keydown(event, [target]) {
      const { key, repeat } = event as KeyboardEvent;
      const chooses =
        !repeat && (key === " " || key === "Enter") && target.matches(`:is(${ARIA_CHOICE}):not(input,button)`);
      keyed = chooses ? target : undefined;
      return chooses && nameClick([target]);
    },
    click: (event, path) => (path[0] !== keyed || (event as MouseEvent).detail > 0) && nameClick(path),
    input: (event, path) => nameInput(event as InputEvent, path),
    compositionend: (event) => (event as CompositionEvent).data && "type",
    focusin: (_, [target]) => target.matches(":read-write") && "focus",
    scroll: () => "scroll",
    dragstart(_, path) {
      const token = closest(path, "[draggable=true]");
      dragged = token && partName(token);
      return token && joinParts("drag", dragged);
    },
    drop(_, path) {
      const slot = closest(path, `[${NAME}]:not([draggable=true])`);
      const action = joinParts("drop", dragged, slot && partName(slot));
      dragged = undefined;
      return action;
    },
  };
}

function nameClick(path: Element[]): string | false | undefined {
  const named = closest(path, `[${ACTION}]`);
  if (named) return named.getAttribute(ACTION) ?? "";
  if (path[0].matches(NATIVE_CHOICE)) return;
  const choice = closest(path, ARIA_CHOICE);
  // The page's own handler has yet to run, so a box that is still checked is being cleared.
  const cleared = choice?.matches("[aria-checked=true]:not([role=radio])");
  return choice ? nameChoice(choice, !cleared, ARIA_CHOICE) : closest(path, BUTTON) && "click";
}

function nameInput({ inputType = "", isComposing }: InputEvent, [target]: Element[]): string | undefined {
  if (target.matches(NATIVE_CHOICE)) return nameChoice(target, target.matches(":checked"), NATIVE_CHOICE);
  if (target.matches("select")) {
    return joinParts("choose", ...Array.from((target as HTMLSelectElement).selectedOptions, (option) => option.value));
  }
  if (target.matches(PICKER)) return "input";
  // An IME fires several of these for one character, in an order that differs by browser. `compositionend` counts it.
  if (isComposing || inputType.includes("Composition")) return;
  return inputType.startsWith("delete") ? "type:delete" : inputType.includes("Paste") ? "type:paste" : "type";
}

/** A choice with no name or value goes by its place in its group. Ids are often generated anew at each load. */
function nameChoice(choice: Element, chosen: boolean, kind: string): string {
  let group: ParentNode = choice;
  while (group.parentNode && group.querySelectorAll(kind).length < 2) group = group.parentNode;
  const place = [...group.querySelectorAll(kind)].indexOf(choice) + 1;
  const name = choice.getAttribute(NAME) ?? choice.getAttribute("value") ?? String(place);
  return joinParts(chosen ? "choose" : "unchoose", name);
}

function partName(element: Element): string {
  return element.getAttribute(NAME) ?? element.id;
}

function joinParts(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(":");
}
