/**
 * A log as strategies read it: a list of moves. A move is an action, or several that do the same job. Every way of
 * giving an answer is one move, so no strategy can rest on which answer was given.
 */
import { actionTraits } from "../actions.ts";
import type { ItemLog } from "../logs/item-logs.ts";
import type { FeatureIndex } from "../logs/layout.ts";

/** Every item's first three moves. The first stands for any action that is too rare to have a move. */
export const OTHER = 0;
export const ANSWER = 1;
/** Opening the item again. */
export const RETURN = 2;
/** Not a move: leaving the item. */
const LEAVING = -1;

/** No way of working takes longer than this to show. */
const MAX_MOVES = 400;

export interface Trace {
  moves: number[];
  /** Seconds since the move before, or since the item was opened. NaN where that is unknown. */
  pauses: number[];
  seconds: number;
}

/** Each of an item's tokens as a move. `actionsByMove` has the names of each move's actions. */
interface MoveTable {
  firstToken: number;
  moveOf: Int8Array;
  /** Most typed answers are too rare to have a token. */
  isAnswer(unknownAction: string): boolean;
}

/** An action's first word, with the mark that ends it: `type:` of `type:3.14`. */
export const verbOf = (action: string): string | undefined =>
  /^[\p{L}\p{M}\p{N}]+[^\p{L}\p{M}\p{N}]/u.exec(action)?.[0];

export function moveTable(index: FeatureIndex, item: number, actionsByMove: readonly string[][]): MoveTable {
  // An item's tokens are numbered on from that of its unknown action.
  const firstToken = index.unknownTokens[item];
  const moveOf = new Int8Array(index.tokenOf[item].size + 1);
  const moves = new Map(actionsByMove.flatMap((actions, move) => actions.map((action) => [action, move])));
  for (const [action, token] of index.tokenOf[item]) {
    const { opensVisit, closesVisit, answers } = index.tokens[token];
    const unlisted = answers ? ANSWER : opensVisit ? RETURN : closesVisit ? LEAVING : OTHER;
    moveOf[token - firstToken] = moves.get(action) ?? unlisted;
  }
  const answerVerbs = new Set(actionsByMove[ANSWER].map(verbOf));
  answerVerbs.delete(undefined);
  for (const [action, token] of index.tokenOf[item])
    if (moveOf[token - firstToken] !== ANSWER) answerVerbs.delete(verbOf(action));
  const isAnswer = (action: string): boolean =>
    answerVerbs.has(verbOf(action)) || actionTraits(action, index.layout.actionKinds).answers;
  return { firstToken, moveOf, isAnswer };
}

export function traceOf({ firstToken, moveOf, isAnswer }: MoveTable, log: ItemLog): Trace {
  const { tokens, gaps, seconds, unknownActions = [] } = log;
  let unknown = 0;
  const moves: number[] = [];
  const pauses: number[] = [];
  // Where opening the item is not logged, the time before its first action may have gone on anything.
  let pause = moveOf[tokens[0] - firstToken] === RETURN ? 0 : Number.NaN;
  for (let k = 0; k < tokens.length && moves.length < MAX_MOVES; k++) {
    const move =
      tokens[k] === firstToken && isAnswer(unknownActions[unknown++]) ? ANSWER : moveOf[tokens[k] - firstToken];
    pause += gaps[k];
    // A run of keys, ticks or drops is one answer: its length tells only what the answer is.
    const isSameAnswer = move === ANSWER && moves.at(-1) === ANSWER;
    if (move === LEAVING || isSameAnswer || (move === RETURN && k === 0)) continue;
    moves.push(move);
    pauses.push(pause);
    pause = 0;
  }
  return { moves, pauses, seconds };
}

/** A number that describes a trace. `pace` is the seconds for each move, and `work` counts the moves that are not answers. */
export type SimpleMeasure = { of: "count"; move: number } | { of: "work" | "seconds" | "firstPause" | "pace" };
/** `routine` counts how many of a set of moves were made at all. */
export type Measure = SimpleMeasure | { of: "routine"; moves: number[] };

export const WHOLE_MEASURES: SimpleMeasure[] = [
  { of: "work" },
  { of: "seconds" },
  { of: "firstPause" },
  { of: "pace" },
];

/** NaN where it is unknown. A time of 0 is unknown too: players that stamp several events at once write it. */
export function measureOf(measure: Measure, { moves, pauses, seconds }: Trace): number {
  if (measure.of === "firstPause") return pauses[0] || Number.NaN;
  if (measure.of === "seconds") return seconds || Number.NaN;
  if (measure.of === "pace") return seconds / (moves.length + 1) || Number.NaN;
  if (measure.of === "routine") return measure.moves.filter((move) => moves.includes(move)).length;
  const counted = measure.of === "count" ? measure.move : ANSWER;
  let count = 0;
  for (const move of moves) if (move === counted) count++;
  if (measure.of === "work") return moves.length - count;
  // Whether there was an answer at all is part of the answer.
  return counted === ANSWER ? count || Number.NaN : count;
}
