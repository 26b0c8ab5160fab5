/**
 * What times and options say of theta, for items that this training saw too little of.
 *
 * Their parameters are in SDs of a training cohort, and an anchor's was another. With z the new cohort's, the anchor's is
 * shift + stretch · z, and a line a + b · (shift + stretch · z) is written again as one in z. So an item says the same of
 * a given theta as it did before, however the cohort has grown. A process score is the output of members that training
 * replaces, and is not kept.
 */
import { median } from "d3-array";
import { type Distractor, type IndicatorItem, MARKS_ONLY, type ProcessModel } from "../../core/ability/model.ts";
import type { Attempt } from "../../core/attempt.ts";
import type { Bundle, Manifest } from "../../core/bundle.ts";
import type { FeatureLayout } from "../../core/logs/layout.ts";
import type { MarksModel } from "../../core/marks/model.ts";
import { barelySeen, type InheritedLayout } from "../logs/inherit-layout.ts";
import { roundedFields } from "./fit-indicators.ts";

export interface ProcessAnchor {
  manifest: Manifest;
  /** The items that are still what the anchor learnt, and those of them that few students had this time. */
  unchanged: ReadonlySet<string>;
  barelySeen: ReadonlySet<string>;
}

export function processAnchor(
  anchor: Bundle | undefined,
  unchanged: ReadonlySet<string> | undefined,
  attempts: readonly Attempt[],
): ProcessAnchor | undefined {
  return anchor && unchanged && { manifest: anchor.manifest, unchanged, barelySeen: barelySeen(attempts, unchanged) };
}

type TimeModel = NonNullable<ProcessModel["time"]>;

interface ScaleLink {
  shift: number;
  stretch: number;
  /** For each item, its place in the anchor's marks model, or -1 where it has none or has changed. */
  places: number[];
}

/** `own` is what this training fitted, if it had students enough. `logs` is absent where it has no logs. */
export function inheritProcess(
  own: ProcessModel | undefined,
  marks: MarksModel,
  anchor: ProcessAnchor | undefined,
  logs?: InheritedLayout,
): ProcessModel | undefined {
  const { process: before, marks: marksBefore, logs: logsBefore } = anchor?.manifest ?? {};
  let model = own;
  if (anchor && before && marksBefore) {
    const placeOf = new Map(marksBefore.items.map(({ id }, place) => [id, place]));
    const link = {
      shift: (marks.ability.mean - marksBefore.ability.mean) / marksBefore.ability.sd,
      stretch: marks.ability.sd / marksBefore.ability.sd,
      places: marks.items.map(({ id }) => (anchor.unchanged.has(id) ? (placeOf.get(id) ?? -1) : -1)),
    };
    const distractors = marks.items.map(({ id }, item) => {
      const fitted = own?.distractors?.[item] ?? [];
      const known = !own || anchor.barelySeen.has(id) ? (before.distractors?.[link.places[item]] ?? []) : [];
      return known.length > 0 ? known.map((distractor) => linkedDistractor(distractor, link)) : fitted;
    });
    const hasDistractors = distractors.some(({ length }) => length > 0);
    const time =
      logs && logsBefore && before.time
        ? linkedTimes(own?.time, before.time, logsBefore.layout, logs, marks, link)
        : own?.time;
    const weights = { ...(own ?? before).weights };
    if (!own) weights.processScore = MARKS_ONLY.weights.processScore;
    if (!own?.distractors) weights.distractor = hasDistractors ? before.weights.distractor : 0;
    if (!own?.time) weights.time = time ? before.weights.time : 0;
    if (own || time || hasDistractors)
      model = {
        usualShift: before.usualShift,
        ...own,
        time,
        distractors: hasDistractors ? distractors : undefined,
        weights,
      };
  }
  return model?.time && logs ? { ...model, time: withLoans(model.time, marks, logs) } : model;
}

const linkedDistractor = ({ option, intercept, slope }: Distractor, { shift, stretch }: ScaleLink): Distractor => ({
  option,
  ...roundedFields({ intercept: intercept + slope * shift, slope: slope * stretch }),
});

function linkedTimes(
  own: TimeModel | undefined,
  before: TimeModel,
  layoutBefore: FeatureLayout,
  { index, kept }: InheritedLayout,
  marks: MarksModel,
  { shift, stretch, places }: ScaleLink,
): TimeModel | undefined {
  const scale = own ?? before;
  const ratio = before.sd / scale.sd;
  const timingsBefore = new Map(layoutBefore.items.map(({ id, timing }) => [id, timing]));
  const linked = marks.items.map(({ id }, item): IndicatorItem | undefined => {
    const old = before.items[places[item]];
    const timingBefore = timingsBefore.get(id);
    const timing = index.layout.items[index.itemOf.get(id) ?? -1]?.timing;
    if (!old || !timing || !timingBefore) return undefined;
    return {
      intercept: ratio * (old.intercept + old.theta * shift) + (timingBefore.intensity - timing.intensity) / scale.sd,
      mark: ratio * (old.mark + old.interaction * shift),
      theta: ratio * old.theta * stretch,
      interaction: ratio * old.interaction * stretch,
      trait: ratio * old.trait,
      variance: ratio ** 2 * old.variance,
    };
  });
  const fitted = marks.items.map(({ id }, item) => (kept.has(id) && linked[item] ? null : (own?.items[item] ?? null)));
  // Pace is centred on each cohort. The items that both fitted say how much slower this one is, ability apart.
  const slower =
    median(fitted, (now, item) => (now?.intercept ?? Number.NaN) - (linked[item]?.intercept ?? Number.NaN)) ?? 0;
  const items = linked.map(
    (old, item) => fitted[item] ?? (old ? roundedFields({ ...old, intercept: old.intercept + slower }) : null),
  );
  return items.some(Boolean) ? { ...scale, items } : undefined;
}

/** A new variant's time is read as its lender's, with less precision. */
function withLoans(time: TimeModel, marks: MarksModel, { loans }: InheritedLayout): TimeModel {
  const parametersOf = new Map(marks.items.map(({ id }, item) => [id, time.items[item]]));
  const items = marks.items.map(({ id }, item) => {
    const loan = loans.get(id);
    const lent = loan && parametersOf.get(loan.lender);
    return lent
      ? roundedFields({ ...lent, variance: lent.variance + loan.timeVariance / time.sd ** 2 })
      : time.items[item];
  });
  return { ...time, items };
}
