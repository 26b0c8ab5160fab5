/** The actions that the SDK and the simulator write, and what any platform's action names say of their purpose. */

/** Opens a visit to an item. */
export const ENTER = "enter";
/** Closes a visit to an item. Time from here to the next event belongs to no item. */
export const LEAVE = "leave";

/** The PISA study's split: work on the item itself, use of a support tool, and handling of the test player. */
export const ACTION_KINDS = ["item", "tool", "system"] as const;
type ActionKind = (typeof ACTION_KINDS)[number];

/**
 * The user's own word on which actions are of which kind. Each entry names an action, or the first parts of several:
 * `graph` stands for `graph:zoom` too. The longest that fits decides, and any other action is judged by its name.
 */
export type ActionKinds = Partial<Record<ActionKind, readonly string[]>>;

/** The actions that training found to open and close visits, where their names do not say so. */
export interface VisitEdges {
  opens: string;
  closes?: string;
}

export interface ActionTraits {
  kind: ActionKind;
  opensVisit: boolean;
  closesVisit: boolean;
  /** Gives, changes or clears an answer. */
  answers: boolean;
  /** Says outright that the student passed over the item. */
  skips: boolean;
}

const OPENS = /^(enter|start|begin)( item)?$/;
const CLOSES = /^(leave|exit|end|finish)( item)?$/;
const TOOL =
  /\b(tool|calculator|scratchwork|draw|erase|highlight|equation editor|text to speech|ruler|protractor|hint|help|eliminate)\b/;
const SYSTEM =
  /^(next|back|yes|no|ok)$|\b(scroll|zoom|theme|timer|navigate|navigator|section|hidden|visible|blur|focus)\b/;
const ANSWERS = /\b(answer|choose|unchoose|choice|select|drop|type|input|keypress|text change|respond|response)\b/;

export function actionTraits(action: string, kinds?: ActionKinds, edges?: VisitEdges): ActionTraits {
  const words = action
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[\s_:/-]+/g, " ")
    .trim()
    .toLowerCase();
  const opensVisit = OPENS.test(words) || action === edges?.opens;
  const closesVisit = CLOSES.test(words) || action === edges?.closes;
  const kind =
    (kinds && statedKind(action, kinds)) ??
    (TOOL.test(words) ? "tool" : opensVisit || closesVisit || SYSTEM.test(words) ? "system" : "item");
  return { kind, opensVisit, closesVisit, answers: kind === "item" && ANSWERS.test(words), skips: /^skip/.test(words) };
}

function statedKind(action: string, kinds: ActionKinds): ActionKind | undefined {
  const fitting = ACTION_KINDS.flatMap((kind) =>
    (kinds[kind] ?? []).filter((name) => standsFor(name, action)).map((name) => ({ kind, name })),
  );
  return fitting.sort((a, b) => actionParts(b.name).length - actionParts(a.name).length)[0]?.kind;
}

/** Whether `name` is the action, or its first parts. */
export function standsFor(name: string, action: string): boolean {
  const start = actionParts(name);
  const parts = actionParts(action);
  return start.length > 0 && start.every((part, place) => part === parts[place]);
}

export const actionParts = (action: string): string[] => action.split(/[_:/\s]+/).filter((part) => part !== "");
