/** When an item has each kind of finding. It must be large enough to matter, and beyond chance. */
import { greatest, median, range, sort, sum } from "d3-array";
import { actionTraits } from "../../core/actions.ts";
import { matchesKey, normaliseOption } from "../../core/cohort/options.ts";
import { FEW_STUDENTS } from "../../core/marks/estimates.ts";
import { SMALLEST_CELL } from "../../core/observed.ts";
import type { Strategy } from "../../core/strategies/model.ts";
import { counted, formatList } from "../../core/text.ts";
import type { FindingKind } from "./advice.ts";
import type { GroupBias, ItemFacts } from "./item-facts.ts";
import type { Norms } from "./norms.ts";
import { FEW, figure, points, share } from "./wording.ts";

export interface Finding {
  kind: FindingKind;
  item: string;
  /** The figures behind it, as a sentence. */
  evidence: string;
  /** Orders the findings of one kind: the largest comes first. */
  size: number;
}

type Rule = (item: ItemFacts, norms: Norms) => Pick<Finding, "evidence" | "size"> | undefined;

const LIMITS = {
  weak: 0.1,
  easy: 0.95,
  hard: 0.1,
  often: 0.1,
  variant: 0.15,
  lure: 0.1,
  unused: 0.02,
  unusedOfWrong: 0.1,
  method: 0.4,
};

/** Whether the actions that leak the mark are simply the answer. */
export const leaksOnlyAnswer = ({ leak }: ItemFacts): boolean =>
  leak?.onlyAnswers ?? leak?.actions.every((action) => actionTraits(action).answers) ?? false;

/** How many standard errors a share of `students` lies above `usual`. */
const excess = (own: number, usual: number, students: number): number =>
  (own - usual) * Math.sqrt(students / Math.max(usual * (1 - usual), 0.02));

function weakestAndStrongest({ observed }: ItemFacts): string {
  const earned = observed?.bands?.earned;
  if (!earned) return `Its marks correlate ${figure(observed?.discrimination)} with ability on the other items.`;
  return `The weakest students earn ${share(earned[0])} of its marks, and the strongest ${share(earned.at(-1))}.`;
}

function oftenRule(norm: "skipped" | "guessed", what: string): Rule {
  return (item, norms) => {
    const rate = item[norm] ?? 0;
    const usual = norms[norm];
    const students = item.observed?.work?.students ?? item.students;
    if (rate < Math.max(LIMITS.often, 2 * usual) || excess(rate, usual, students) < norms.z) return undefined;
    const elsewhere = usual < rate && usual > 0 ? `, against ${share(usual)} on the usual item` : "";
    return { evidence: `${share(rate)} of those who saw it ${what}${elsewhere}.`, size: rate };
  };
}

const passRateOf = (strategies: readonly Strategy[]): number =>
  sum(strategies, ({ students, passRate = 0 }) => students * passRate) / sum(strategies, ({ students }) => students);

/** What all the `better` strategies and none of the `worse` are known by, or else the commonest one's label. */
function whatSetsApart(better: readonly Strategy[], worse: readonly Strategy[]): string {
  const isSaidOf = (text: string) => (strategy: Strategy) => strategy.distinctions.some((own) => own.text === text);
  const shared = better[0].distinctions.find(({ text }) => better.every(isSaidOf(text)) && !worse.some(isSaidOf(text)));
  if (shared) return `are in the ${better.length > 1 ? "groups" : "group"} who ${shared.text}`;
  const { label } = greatest(better, ({ students }) => students) as Strategy;
  return better.length > 1 ? `worked in ways such as “${label}”` : `are in the group “${label}”`;
}

function worstBias(biases: readonly GroupBias[]): ReturnType<Rule> {
  const gapOf = ({ gap, crossingGap, crosses }: GroupBias): number => (crosses ? crossingGap : gap);
  // The group that loses is the one to name. With two groups, the other's gain is the same finding.
  const losing = biases.filter((bias) => gapOf(bias) < 0);
  const worst = greatest(losing.length > 0 ? losing : biases, (bias) => Math.abs(gapOf(bias)));
  if (!worst) return undefined;
  const gap = gapOf(worst);
  const others = worst.against === undefined ? "the other groups" : `“${worst.against}”`;
  const comparison = `${points(gap)} ${gap > 0 ? "more" : "less"} than equally able students in ${others}`;
  const evidence = worst.crosses
    ? `Strong students in “${worst.group}” earn about ${comparison}. For weak students it is the other way round.`
    : `Students in “${worst.group}” earn ${comparison}.`;
  return { evidence, size: Math.abs(gap) };
}

export const RULES: Record<FindingKind, Rule> = {
  key({ observed, bank }) {
    const { options = [], likelyKey, choosers = 1 } = observed ?? {};
    const keys = options.filter(({ isKey }) => isKey);
    const marked = formatList(keys.map(({ option }) => option));
    const likely = options.find(({ option }) => option === likelyKey);
    if (likely) {
      const who = likely.ofStrongest
        ? `${share(likely.ofStrongest)} of the strongest third`
        : share(likely.students / choosers);
      const earns = marked ? `${marked} earns the marks` : "it earns no marks";
      return {
        evidence: `Option ${likely.option} looks right: ${who} chose it, but ${earns}.`,
        size: likely.students / choosers,
      };
    }
    const stated = bank?.key;
    if (stated === undefined) return undefined;
    const unmarked = options.find(({ option, isKey }) => !isKey && matchesKey(normaliseOption(option), stated));
    if (!unmarked) return undefined;
    const instead = marked && ` ${marked} does.`;
    return { evidence: `The bank's key is ${unmarked.option}, which does not earn the marks.${instead}`, size: 1 };
  },

  reversed(item, { z }) {
    const { observed, curve, students } = item;
    if (observed) {
      const r = observed.discrimination ?? 0;
      return r * Math.sqrt(students) < -Math.min(z, 2.5)
        ? { evidence: weakestAndStrongest(item), size: -r }
        : undefined;
    }
    return curve && curve.slope < 0 ? { evidence: "Its curve falls as ability rises.", size: -curve.slope } : undefined;
  },

  bias: ({ biases }) => worstBias(biases.filter(({ isLarge }) => isLarge)),
  slightBias: ({ biases }) => (biases.some(({ isLarge }) => isLarge) ? undefined : worstBias(biases)),

  variant({ id, family, students }, { families, cohortShares, z }) {
    const own = cohortShares.get(id);
    const others = (families.get(family) ?? []).filter((other) => other.id !== id && cohortShares.has(other.id));
    if (own === undefined || others.length === 0) return undefined;
    // Of three or more, the family's median leaves the odd one out alone in being named.
    const compared = others.length === 1 ? [] : [own];
    const usual = median([...compared, ...others.map((other) => cohortShares.get(other.id))]) as number;
    const inEffect = 1 / (1 / students + 1 / sum(others, (other) => other.students));
    if (Math.abs(own - usual) < LIMITS.variant || Math.abs(excess(own, usual, inEffect)) < z) return undefined;
    const evidence = `It is ${own < usual ? "harder" : "easier"}: the same students would earn ${share(own)} on it, and ${share(usual)} on the ${others.length === 1 ? "other" : "usual"} variant of ${family}.`;
    return { evidence, size: Math.abs(own - usual) };
  },

  drifted: ({ hasDrifted }) =>
    hasDrifted
      ? { evidence: "Equally able students no longer do as they did under the earlier model.", size: 0 }
      : undefined,

  giveaway(item, { mostLeak }) {
    if (!item.leak || mostLeak || leaksOnlyAnswer(item)) return undefined;
    const { actions, precision, recall } = item.leak;
    const named = formatList(
      actions.map((action) => `“${action}”`),
      3,
    );
    return {
      evidence: `${share(precision)} of those who did ${named} got it right, and they are ${share(recall)} of all who did.`,
      size: precision * recall,
    };
  },

  lure({ observed }, { z }) {
    const { options = [], choosers = 0 } = observed ?? {};
    const lure = greatest(
      options.filter(({ isKey, ofStrongest = 0 }) => !isKey && ofStrongest >= LIMITS.lure),
      ({ ofStrongest = 0, ofWeakest = 0 }) => ofStrongest - ofWeakest,
    );
    if (!lure) return undefined;
    const { option, students, ofStrongest = 0, ofWeakest } = lure;
    // Two thirds are compared, so the difference has the variance of one sixth of the students.
    const usual = students / choosers;
    if (excess(usual + ofStrongest - (ofWeakest ?? 0), usual, choosers / 6) < z) return undefined;
    const weakest = ofWeakest === undefined ? "hardly any" : share(ofWeakest);
    return {
      evidence: `Option ${option} was chosen by ${share(ofStrongest)} of the strongest third, and by ${weakest} of the weakest.`,
      size: ofStrongest,
    };
  },

  weak(item, { discrimination: usual, z }) {
    const r = item.observed?.discrimination;
    if (r === undefined || r >= LIMITS.weak || (usual - r) * Math.sqrt(item.students) < z) return undefined;
    return { evidence: weakestAndStrongest(item), size: -r };
  },

  misfit({ misfits, observed }) {
    if (!misfits) return undefined;
    const bands = observed?.bands;
    if (!bands) return { evidence: "Its marks are further from its curve than chance allows.", size: 0 };
    const gapAt = (band: number): number => Math.abs(bands.earned[band] - bands.expected[band]);
    const band = greatest(bands.se.keys(), (place) => gapAt(place) / bands.se[place]) as number;
    const who = ["Weaker", "Middling", "Stronger"][Math.floor((3 * (band + 0.5)) / bands.se.length)];
    const evidence = `${who} students earn ${share(bands.earned[band])} of its marks, where ${share(bands.expected[band])} is expected.`;
    return { evidence, size: gapAt(band) };
  },

  hard: ({ facility = 1, students }) =>
    facility <= LIMITS.hard && students >= FEW_STUDENTS
      ? { evidence: `${counted(students, "student")} earned ${share(facility)} of its marks.`, size: -facility }
      : undefined,

  easy: ({ facility = 0, students }) =>
    facility >= LIMITS.easy && students >= FEW_STUDENTS
      ? { evidence: `${counted(students, "student")} earned ${share(facility)} of its marks.`, size: facility }
      : undefined,

  skipped: oftenRule("skipped", "gave no answer"),
  guessed: oftenRule("guessed", "answered in under a tenth of the average time"),

  notReached(item) {
    const rate = item.notReached ?? 0;
    return rate >= LIMITS.often ? { evidence: `${share(rate)} of students stopped before it.`, size: rate } : undefined;
  },

  unused({ observed, bank, curve }) {
    const { options, choosers = 0 } = observed ?? {};
    if (!options) return undefined;
    // On an easy item every wrong option is rare, so it must be rare among the wrong answers too.
    const wrong = choosers - sum(options, ({ isKey, students }) => (isKey ? students : 0));
    const few = Math.min(LIMITS.unused * choosers, LIMITS.unusedOfWrong * wrong);
    const rare = options.filter(({ isKey, students }) => !isKey && students < few);
    const unlisted = few < SMALLEST_CELL ? 0 : (bank?.options ?? curve?.options ?? 0) - options.length;
    const sentences = [
      ...rare.map(({ option, students }) => `Option ${option} drew ${share(students / choosers)} of students.`),
      ...(unlisted > 0 ? [`${counted(unlisted, "option")} drew ${FEW}.`] : []),
    ];
    return sentences.length > 0 ? { evidence: sentences.join(" "), size: sentences.length } : undefined;
  },

  // The strategies are cut in two where their pass rates are furthest apart.
  method({ strategies }) {
    const marked = strategies?.strategies.filter(({ passRate }) => passRate !== undefined) ?? [];
    const sorted = sort(marked, ({ passRate = 0 }) => -passRate);
    const cut = greatest(
      range(1, sorted.length),
      (place) => passRateOf([sorted[place - 1]]) - passRateOf([sorted[place]]),
    );
    if (cut === undefined) return undefined;
    const better = sorted.slice(0, cut);
    const worse = sorted.slice(cut);
    const gap = passRateOf(better) - passRateOf(worse);
    const isCommon = (side: readonly Strategy[]): boolean =>
      sum(side, (own) => own.share) >= LIMITS.often && sum(side, ({ students }) => students) >= FEW_STUDENTS;
    if (gap < LIMITS.method || !isCommon(better) || !isCommon(worse)) return undefined;
    const evidence = `${share(sum(better, (own) => own.share))} of students ${whatSetsApart(better, worse)}, and ${share(passRateOf(better))} of those got it right. Of the rest, ${share(passRateOf(worse))} did.`;
    return { evidence, size: gap };
  },

  // A curve's count takes in earlier trainings, and one with no student's marks says so in its status.
  thin({ students, curve }) {
    const all = Math.max(students, curve?.students ?? 0);
    if (students === 0 || all >= FEW_STUDENTS || curve?.source === "imported") return undefined;
    return { evidence: `Only ${counted(all, "student")} had it.`, size: -all };
  },
};
