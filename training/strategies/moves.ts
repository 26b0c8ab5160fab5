/** Pools an item's actions into moves. */
import { ascending, descending, rollups, sum } from "d3-array";
import { actionParts, actionTraits } from "../../core/actions.ts";
import type { FeatureIndex } from "../../core/logs/layout.ts";
import { HANDFUL, type Work } from "./item-work.ts";
import { holdersOf } from "./sample.ts";

export interface Move {
  /** Its action, with `*` for each part in which its actions differ. */
  name: string;
  actions: string[];
  /** Where its actions set several controls at once (`apply_2_0_0`): whether it moves each from its usual setting. */
  changes?: boolean[];
}

interface ActionUse {
  action: string;
  parts: string[];
  students: number;
}

/** With the three that every item has, they fit the bits of an integer. */
const MOST_MOVES = 28;
const LEAST_MOVE_SHARE = 0.03;
/** A control's usual setting is this many times as common as any other. */
const USUAL_SETTING_RATIO = 1.5;

/** In the order that core/strategies/trace.ts fixes, and then the commonest first. */
export function fitMoves(
  index: FeatureIndex,
  item: number,
  answers: ReadonlySet<string>,
  work: readonly Work[],
): Move[] {
  const firstToken = index.unknownTokens[item];
  const takers = holdersOf(
    work.map(({ log }) => log.tokens.map((token) => token - firstToken)),
    index.tokenOf[item].size + 1,
  );
  const answerActions: string[] = [];
  const uses: ActionUse[] = [];
  for (const [action, token] of index.tokenOf[item]) {
    const { opensVisit, closesVisit } = index.tokens[token];
    const students = takers[token - firstToken];
    // A button that happens to end most visits is still something that the student chose to do.
    const onlyLeaves = closesVisit && actionTraits(action, undefined, index.layout.visitEdges).closesVisit;
    if (answers.has(action)) answerActions.push(action);
    else if (!opensVisit && !onlyLeaves) uses.push({ action, parts: actionParts(action), students });
  }
  const options = new Set(answerActions.flatMap((action) => actionParts(action).slice(1)));
  const fewest = Math.max(HANDFUL, LEAST_MOVE_SHARE * work.length);
  const shapes = Map.groupBy(uses, ({ parts }) => `${parts.length} ${Number.isNaN(Number(parts[0])) ? parts[0] : ""}`);
  const pooled = [...shapes.values()].flatMap((alike) => poolSettings(alike) ?? poolByFamily(alike, options, fewest));
  const moves = [...Map.groupBy(pooled, ({ name }) => name).values()].map((own) => ({
    ...own[0],
    actions: own.flatMap(({ actions }) => actions),
  }));
  const moveOf = new Map(
    moves.flatMap(({ actions }, move) => actions.map((action) => [index.tokenOf[item].get(action), move])),
  );
  // A student counts once, however many of a move's actions they took.
  const makers = holdersOf(
    work.map(({ log }) => log.tokens.map((token) => moveOf.get(token) ?? moves.length)),
    moves.length + 1,
  );
  const commonest = moves
    .map((move, place) => ({ move, uses: makers[place] }))
    .filter((own) => own.uses >= fewest)
    .sort((a, b) => descending(a.uses, b.uses) || ascending(a.move.name, b.move.name))
    .slice(0, MOST_MOVES);
  return [
    { name: "(other)", actions: [] },
    { name: "(answer)", actions: answerActions },
    { name: "(return)", actions: [] },
    ...commonest.map(({ move }) => move),
  ];
}

/**
 * Actions whose parts vary independently are the settings of several controls. What a student is doing shows in which
 * controls they moved, more than in how far, so `2_0_0` and `-1_0_0` are both `*_0_0`.
 */
function poolSettings(alike: readonly ActionUse[]): Move[] | undefined {
  const settings = alike[0].parts.map((_, place) =>
    rollups(
      alike,
      (own) => sum(own, ({ students }) => students),
      ({ parts }) => parts[place],
    ).sort((a, b) => descending(a[1], b[1])),
  );
  const controls = [...settings.keys()].filter((place) => settings[place].length > 1);
  const hasUsualSetting = (place: number): boolean =>
    settings[place][0][1] >= USUAL_SETTING_RATIO * settings[place][1][1];
  // One control at a time, each setting would have one action.
  const leastCombinations = sum(controls, (place) => settings[place].length - 1) + 1;
  if (controls.length < 2 || alike.length < leastCombinations || !controls.every(hasUsualSetting)) return undefined;
  return alike.map(({ action, parts }) => {
    const isChanged = (place: number): boolean => parts[place] !== settings[place][0][0];
    return { name: masked(action, isChanged), actions: [action], changes: controls.map(isChanged) };
  });
}

/** Pools actions that name one of the item's options (`eliminate:B`), which would tell the answer, and those that are rare. */
function poolByFamily(alike: readonly ActionUse[], options: ReadonlySet<string>, fewest: number): Move[] {
  const last = alike[0].parts.length - 1;
  const namesOptions = alike.length > 1 && alike.every(({ parts }) => options.has(parts[last]));
  return alike.map(({ action, students }) => ({
    name: last > 0 && (namesOptions || students < fewest) ? masked(action, (place) => place === last) : action,
    actions: [action],
  }));
}

function masked(action: string, hides: (place: number) => boolean): string {
  let name = "";
  let rest = action;
  for (const [place, part] of actionParts(action).entries()) {
    const start = rest.indexOf(part);
    name += rest.slice(0, start) + (hides(place) ? "*" : part);
    rest = rest.slice(start + part.length);
  }
  return name + rest;
}
