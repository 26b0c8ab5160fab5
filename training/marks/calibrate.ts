/**
 * Calibrates every item of a test or a bank, from these marks and whatever was known before:
 *
 * 1. With an anchor, items that have drifted are set apart (scale-link.ts), and the rest place the cohort on its scale
 *    (cohort-scale.ts). The cohort stays there from then on.
 * 2. All the marked items are fitted together. Each one's prior is the anchor's calibration of it, less any marks that are
 *    here again (inheritance.ts).
 * 3. Where items can borrow from others (borrowing.ts), they are fitted once more.
 * 4. An item with no marks keeps the anchor's calibration, or borrows a curve.
 */
import { createHash } from "node:crypto";
import { sum } from "d3-array";
import { FEW_STUDENTS } from "../../core/marks/estimates.ts";
import { rescaled, rescaledAbility, STANDARD, standardising } from "../../core/marks/irt.ts";
import type { AbilityDistribution, IrtItem, ItemCalibration, MarkedItem, MarksModel } from "../../core/marks/model.ts";
import type { Message } from "../../core/messages/index.ts";
import { type Lend, type Loan, lendingFrom, unmarkedItem } from "../bank/borrowing.ts";
import { curveOf, type Inherited, inherit, replaced } from "../bank/inheritance.ts";
import { numberPopulations } from "../bank/populations.ts";
import { sketchCohort, sketchSums } from "../bank/repeats.ts";
import { type CohortScale, linkCorrectionOf, placeCohort } from "./cohort-scale.ts";
import { fitIrtWithGuessing } from "./guessing.ts";
import { type AbilitySums, pooledAbility, sumsOf } from "./irt-e-step.ts";
import { type Calibration, type CalibrationOptions, fitIrt } from "./irt-fit.ts";
import { type ItemPrior, mixPseudoStudents, pseudoStudents } from "./item-prior.ts";
import { linkScale, type ScaleLink } from "./scale-link.ts";
import { markedItems } from "./score-values.ts";
import { markCounts, type SparseMarks } from "./sparse-marks.ts";
import { encodeScores, type SparseScores, sortScores, withItems } from "./sparse-scores.ts";
import { unlinkedForms } from "./unlinked-forms.ts";

export interface CalibrateOptions {
  /** An earlier model, whose scale is kept and whose calibration is added to. */
  anchor?: MarksModel;
  /** Items that are not what the anchor learnt, though their version is the same. */
  edited?: ReadonlySet<string>;
  /** The name of each row's population. By default there is one. */
  populations?: readonly string[];
}

export interface CalibratedItems {
  model: MarksModel;
  /** The marks, for the model's items. */
  scores: SparseScores;
  /** With these, `fitIrt` calibrates some of the students in the same way, on a scale with mean 0 and SD 1. */
  refitting: CalibrationOptions;
  /** The items that are still what the anchor learnt. */
  carried: ReadonlySet<string>;
  messages: Message[];
}

const FEW_SHARED_ITEMS = 5;
/** In SDs of ability. */
const WEAK_LINK_ERROR = 0.15;
/** A smaller cohort is made up to this many from the anchor's, as it will be every later student's prior. */
const STUDENTS_FOR_OWN_PRIOR = 30;
/** An item with more marks than this gains nothing from the bank's average curve, which would only flatten it. */
const TOO_FEW_TO_STAND_ALONE = 5;
/** With this many students, an item has no more use for its earlier version. */
const STUDENTS_TO_FORGET = 500;

/** `marks` must list the anchor's items too, as `withAnchorItems` does. */
export function calibrate(marks: SparseMarks, options: CalibrateOptions = {}): CalibratedItems {
  const { anchor, edited } = options;
  const counts = markCounts(marks);
  const sums = sketchSums(marks);
  const inheritance = anchor && inherit(marks, sums, anchor, edited);
  const repeatedShare = (inheritance?.repeatedMarks ?? 0) / (marks.marks.length || 1);
  const expected = inheritance?.items ?? marks.items.map((): Inherited => ({}));
  const isShared = (j: number): boolean => counts[j] > 0 && Boolean(expected[j].same?.students);
  const populations = populationsOf(marks, options, inheritance?.repeatsAttempts ? (j) => !isShared(j) : undefined);
  const scoresOn = (items: readonly MarkedItem[]): SparseScores =>
    sortScores({ ...encodeScores(marks, items), populations });

  const shared = expected.flatMap(({ same }, j) => (same && isShared(j) ? same : []));
  const link = anchor && marks.marks.length > 0 ? linkScale(shared, scoresOn, anchor) : undefined;
  const drifted = new Set(link?.drifted);
  const inherited = expected.map((own) => (own.same && drifted.has(own.same) ? replaced(own.same) : own));
  const earlierValues = inherited.map(({ same }) => (same?.students ? same.scoreValues : undefined));
  const described = markedItems(marks, earlierValues);
  const others = described.filter((_, j) => counts[j] > 0 && !inherited[j].same?.students);
  const { scale, populations: placed }: CohortScale =
    anchor && link ? placeCohort(link.cohort, others, scoresOn, anchor) : { scale: anchor?.ability ?? STANDARD };
  const toCohort = standardising(scale);
  const given = scoresOn(described);
  const first = fitIrtWithGuessing(given, {
    start: { items: [], populations: placed },
    priors: inherited.map(({ carried }) => priorOf(carried, toCohort)),
  });
  const scores = withItems(given, first.items);

  const lendingAfter = ({ items }: Calibration): Lend =>
    lendingFrom(
      items.map((item, j) => {
        const { same, carried } = inherited[j];
        if (counts[j] === 0 && same) return { ...item, ...rescaled(curveOf(same), toCohort), students: same.students };
        return { ...item, students: item.students + (carried?.calibration.students ?? 0) };
      }),
    );
  const loanFor = (lend: Lend, j: number): Loan | undefined => {
    const { earlierVersion } = inherited[j];
    return lend(described[j], earlierVersion && rescaled(earlierVersion, toCohort));
  };
  const firstLend = lendingAfter(first);
  const isThin = (j: number): boolean => counts[j] < Math.min(TOO_FEW_TO_STAND_ALONE, scores.students / 2);
  const loans = inherited.map(({ carried }, j) => {
    const loan = counts[j] > 0 && carried?.share !== 1 ? loanFor(firstLend, j) : undefined;
    return loan?.from !== "bank" || isThin(j) ? loan : undefined;
  });
  const priors = inherited.map(({ carried }, j) => priorOf(carried, toCohort, loans[j]));
  const borrows = loans.some(Boolean);
  const fit = borrows ? fitIrt(scores, { start: first, priors }) : first;

  const lend = borrows ? lendingAfter(fit) : firstLend;
  const items = described.map((item, j): IrtItem => {
    const { same, earlierVersion } = inherited[j];
    if (counts[j] === 0 && same?.students) return keptItem(item, same);
    const own =
      counts[j] === 0
        ? rescaled(unmarkedItem(item, loanFor(lend, j)), scale)
        : fittedItem(rescaled(fit.items[j], scale), rescaledAbility(fit.abilities[j], scale), inherited[j], loans[j]);
    return earlierVersion && own.students < STUDENTS_TO_FORGET ? { ...own, earlierVersion } : own;
  });

  const { students } = scores;
  const latest = students > 0 ? [sketchCohort(sums, students, marks.marks.length)] : [];
  const cohorts = [...(inheritance?.cohorts ?? []), ...latest];
  // With no cohort of its own, the anchor's latest is an older one like the rest.
  if (anchor && students === 0 && cohorts.length > 0) cohorts.push({ sums: [], students: 0, marks: 0, weight: 1 });
  const model: MarksModel = {
    items,
    ability: anchor
      ? pooledAbility(sumsOf(scale, students), anchor.ability, Math.max(0, STUDENTS_FOR_OWN_PRIOR - students))
      : STANDARD,
    students: Math.round((anchor?.imported ?? 0) + sum(cohorts, (cohort) => cohort.weight * cohort.students)),
    scaleId: anchor?.scaleId ?? newScaleId(items),
    ...(anchor?.imported && { imported: anchor.imported }),
    cohorts,
  };
  const keepsCorrection = students < (anchor ? STUDENTS_FOR_OWN_PRIOR : 1);
  const linkCorrection = keepsCorrection ? anchor?.linkCorrection : linkCorrectionOf(scores, fit, scale);
  if (linkCorrection) model.linkCorrection = linkCorrection;
  // Marks that both models saw add no error between them.
  const unshared = Math.sqrt(1 - repeatedShare);
  const error = (link?.error ?? 0) * unshared;
  if (anchor) {
    const { linkError = 0, linkUnitError = 0, ability } = anchor;
    model.linkError = Math.hypot(error, linkError, linkUnitError * (model.ability.mean - ability.mean));
    model.linkUnitError = Math.hypot((link?.unitError ?? 0) * unshared, linkUnitError);
  }
  model.unitError = Math.hypot(1 / Math.sqrt(2 * Math.max(1, model.students)), model.linkUnitError ?? 0);
  const messages = link ? linkMessages(link, scale, error) : [];
  if (repeatedShare > 0) {
    const code = inheritance?.repeatsAttempts ? "marks-seen-before" : "marks-like-earlier-ones";
    messages.push({ code, values: { share: repeatedShare } });
  }
  const held = inherited.flatMap(({ same }, j) => (same?.students ? j : []));
  const forms = unlinkedForms(scores, anchor?.unlinkedForms ? [] : held);
  if (forms.length > 0) {
    model.unlinkedForms = forms.length;
    messages.unshift({ code: "forms-unlinked", values: { forms } });
  } else if (anchor?.unlinkedForms && held.some((j) => counts[j] === 0)) model.unlinkedForms = anchor.unlinkedForms;
  const carried = new Set(inherited.flatMap(({ same }) => same?.id ?? []));
  const start = { ...fit, items: items.map((item) => rescaled(item, toCohort)) };
  return { model, scores: withItems(scores, items), refitting: { start, priors }, carried, messages };
}

/** A hash of the calibration, so that the same marks give the same id. */
export const newScaleId = (items: readonly IrtItem[]): string =>
  createHash("sha256").update(JSON.stringify(items)).digest("hex").slice(0, 16);

/** Where the anchor's cohort is here again, an attempt with an item that is new to it must be of a later one. */
function populationsOf(
  { students, starts, columns }: SparseMarks,
  { populations }: CalibrateOptions,
  isNew?: (item: number) => boolean,
): Int32Array {
  const hasNewItem = (row: number): boolean =>
    isNew !== undefined && columns.subarray(starts[row], starts[row + 1]).some(isNew);
  return numberPopulations(students.map((_, row) => `${populations?.[row]} ${hasNewItem(row)}`));
}

/** What is carried took in any loan when it was made, so it takes the loan's place. */
function priorOf(carried: Inherited["carried"], toCohort: AbilityDistribution, loan?: Loan): ItemPrior | undefined {
  if (!carried && !loan) return undefined;
  const lent = (loan?.students ?? 0) * (1 - (carried?.share ?? 0));
  const groups = loan ? [mixPseudoStudents([[loan.curve, lent]])] : [];
  if (!carried) return { groups, students: lent };
  const { calibration, share } = carried;
  const { students, ability = STANDARD } = calibration;
  const curve = rescaled(curveOf(calibration), toCohort);
  groups.push(pseudoStudents(curve, rescaledAbility(ability, toCohort), students));
  return { groups, students: students + lent, carried: { curve, students, share } };
}

const sourceOf = ({ imported }: ItemCalibration): IrtItem["source"] => (imported ? "imported" : "anchor");

function keptItem(described: MarkedItem, same: IrtItem): IrtItem {
  const { students, imported, ability, earlierVersion } = same;
  const known = { students, imported, ability, earlierVersion };
  return { ...described, ...curveOf(same), ...known, latestStudents: 0, source: sourceOf(same) };
}

function fittedItem(item: IrtItem, ability: AbilityDistribution, { carried }: Inherited, loan?: Loan): IrtItem {
  const latest: AbilitySums = sumsOf(ability, item.students);
  if (!carried) {
    const source = item.students < FEW_STUDENTS ? loan?.from : undefined;
    return { ...item, ability: rounded(ability), ...(source && { source }) };
  }
  const { calibration: before } = carried;
  return {
    ...item,
    students: item.students + before.students,
    ...(before.imported && { imported: before.imported }),
    ability: rounded(pooledAbility(latest, before.ability ?? ability, before.students)),
    source: sourceOf(before),
    before,
    latestStudents: item.students,
  };
}

const rounded = ({ mean, sd }: AbilityDistribution): AbilityDistribution => ({
  mean: Number(mean.toPrecision(4)),
  sd: Number(sd.toPrecision(4)),
});

function linkMessages({ cohort, drifted }: ScaleLink, ability: AbilityDistribution, error: number): Message[] {
  const messages: Message[] = [{ code: "scale-linked", values: { items: cohort.items.length, ...ability, error } }];
  if (drifted.length > 0) messages.push({ code: "link-items-drifted", values: { items: drifted.map(({ id }) => id) } });
  if (cohort.items.length < FEW_SHARED_ITEMS || error > WEAK_LINK_ERROR * ability.sd)
    messages.push({ code: "link-weak", values: {} });
  return messages;
}
