/** The things that a description may say of a trace. */
import { range } from "d3-array";
import type { Message } from "../../core/messages/index.ts";
import type { Deed } from "../../core/messages/strategies.ts";
import type { FeatureSpec } from "../../core/strategies/features.ts";
import {
  ANSWER,
  measureOf,
  OTHER,
  RETURN,
  type SimpleMeasure,
  type Trace,
  WHOLE_MEASURES,
} from "../../core/strategies/trace.ts";
import type { Move } from "./moves.ts";
import { stepTakers } from "./sample.ts";

export interface Trait {
  /** States it, or denies it. */
  message(is: boolean): Message;
  /** For each group, the share of its traces that have it. */
  shares: number[];
  /** Set where it is about what was done, and not how much or when. */
  deed?: Deed;
  /** Set where it tells a reader something only if stated (a step), or only if denied (changing any control). */
  only?: boolean;
  /** How easily a reader pictures it: 1 for using an action. */
  plainness: number;
  /** A description has one trait on each subject. */
  subjects: string[];
}

export function traitsOf(moves: readonly Move[], spec: FeatureSpec, groups: readonly Trace[][]): Trait[] {
  const held = groups.map((traces) => traces.map((trace) => trace.moves.reduce((bits, move) => bits | (1 << move), 0)));
  const deedTrait = (deed: Deed, plainness: number, subjects: string[], test: (bits: number) => boolean): Trait => ({
    message: (is) => ({ code: "strategy-did", values: { deed, is } }),
    shares: held.map((own) => own.filter(test).length / own.length),
    deed,
    plainness,
    subjects,
  });
  const named = range(moves.length).filter((move) => move !== OTHER);
  const worked = named.filter((move) => move !== ANSWER);
  const controlTrait = (kind: Deed["kind"], counts: (changed: number) => boolean, needsAll = false): Trait[] => {
    const own = worked.filter((move) => moves[move].changes && counts(changedControls(moves[move]).length));
    const mask = own.reduce((bits, move) => bits | (1 << move), 0);
    const controls = moves[own[0]]?.changes?.length;
    if (own.length < 2 || (needsAll && own.length !== controls)) return [];
    const test = (bits: number): boolean => (needsAll ? (bits & mask) === mask : (bits & mask) !== 0);
    return [deedTrait((needsAll ? { kind, controls } : { kind }) as Deed, 1.3, own.map(String), test)];
  };
  return [
    ...controlTrait("eachControl", (changed) => changed === 1, true),
    ...controlTrait("oneControl", (changed) => changed === 1),
    ...controlTrait("severalControls", (changed) => changed > 1),
    ...controlTrait("anyControl", (changed) => changed > 0).map((trait) => ({ ...trait, only: false })),
    ...worked.map((move) => deedTrait(deedOf(moves, move), 1, [`${move}`], (bits) => (bits & (1 << move)) !== 0)),
    ...[...named.map((move): SimpleMeasure => ({ of: "count", move })), ...WHOLE_MEASURES].flatMap((measure) =>
      measureTraits(moves, spec, measure, groups),
    ),
    ...stepTraits(moves, spec, groups),
  ];
}

const changedControls = ({ changes = [] }: Move): number[] => changes.flatMap((is, place) => (is ? [place + 1] : []));

function deedOf(moves: readonly Move[], move: number): Deed {
  if (move === ANSWER || move === RETURN) return { kind: move === ANSWER ? "answer" : "return" };
  const { name, changes } = moves[move];
  if (!changes) return { kind: "actions", actions: [name] };
  return { kind: "controls", changed: changedControls(moves[move]), controls: changes.length, action: name };
}

/** At least so much of a measure: at a gap that the search found, or at a round value that most of some group reach. */
function measureTraits(
  moves: readonly Move[],
  spec: FeatureSpec,
  measure: SimpleMeasure,
  groups: readonly Trace[][],
): Trait[] {
  const values = groups.map((traces) =>
    Float64Array.from(traces.map((trace) => measureOf(measure, trace) || 0)).sort(),
  );
  const isCount = measure.of === "count" || measure.of === "work";
  const gaps = spec.thresholds.filter((own) => JSON.stringify(own.measure) === JSON.stringify(measure));
  const levels = [
    ...gaps.map(({ at }) => at),
    ...values.flatMap((own) => [own[Math.floor(0.1 * own.length)], own[Math.floor(0.9 * own.length)] + 1]),
  ].map((at) => (isCount ? Math.floor(at) : Number(at.toPrecision(at < 10 ? 1 : 2))));
  const least = measure.of === "count" ? 2 : Number.MIN_VALUE;
  return [...new Set(levels)]
    .filter((at) => at >= least)
    .map((at) => ({
      message: (is) => measureMessage(moves, measure, at, is),
      shares: values.map((own) => own.filter((value) => value >= at).length / own.length),
      plainness: gaps.length > 0 ? 0.95 : isCount ? 0.8 : 0.6,
      subjects: measure.of === "count" ? [`${measure.move}`] : [isCount ? "work" : "time"],
    }));
}

function measureMessage(moves: readonly Move[], measure: SimpleMeasure, at: number, is: boolean): Message {
  if (measure.of === "count")
    return { code: "strategy-repeated", values: { deed: deedOf(moves, measure.move), times: at, is } };
  if (measure.of === "work") return { code: "strategy-work", values: { actions: at, is } };
  const codes = { seconds: "strategy-time", firstPause: "strategy-first-pause", pace: "strategy-pace" } as const;
  return { code: codes[measure.of], values: { at, is } };
}

function stepTraits(moves: readonly Move[], spec: FeatureSpec, groups: readonly Trace[][]): Trait[] {
  const takers = groups.map((traces) => stepTakers(moves.length, traces));
  return spec.steps.flatMap((step): Trait[] => {
    const previous = Math.floor(step / moves.length);
    const move = step % moves.length;
    if (previous === OTHER || move === OTHER || (previous === ANSWER && move === ANSWER)) return [];
    const to = deedOf(moves, move);
    const message = (is: boolean): Message =>
      previous === moves.length
        ? { code: "strategy-began", values: { deed: to, is } }
        : { code: "strategy-went", values: { from: deedOf(moves, previous), to, is } };
    const shares = takers.map((own, group) => own[step] / groups[group].length);
    return [{ message, shares, only: true, plainness: 0.7, subjects: [`after ${previous}`] }];
  });
}
