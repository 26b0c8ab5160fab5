/**
 * One student sits one timed block. Marks follow the generalised partial credit model (Muraki, 1992), and times the
 * log-normal model (van der Linden, 2006): ln time = ln(the item's seconds) − speed × its SD + noise.
 *
 * A student who is short of time starts to guess, and items that the clock cuts off get no mark.
 */
import { randomNormal } from "d3-random";
import { ENTER, LEAVE } from "../../core/actions.ts";
import type { ActionEvent } from "../../core/attempt.ts";
import { softmaxInPlace, Z_90 } from "../../core/maths.ts";
import type { Random } from "../../core/random.ts";
import { answerActions, drawChoice, effortfulActions, type ItemWork, revisedActions } from "./actions.ts";
import { asLogged } from "./edits.ts";
import type { NextItem } from "./forms.ts";
import type { SimulatedItem } from "./items.ts";
import { type StudentTraits, topicEffect } from "./student.ts";

export interface TestConditions {
  /** Whether a student who is short of time guesses. */
  rushing: boolean;
  /** The SD of log time between students. */
  speedSpread: number;
  /** Items come in any order, each is submitted, and there is no going back. */
  adaptive: boolean;
  /** In SDs of ability. */
  topicStrength: number;
  /** Multiplies every time. */
  timeFactor: number;
}

export interface TimedBlock extends TestConditions {
  /** How many items a student is given. */
  length: number;
  /** The seconds that an average student needs for them. */
  work: number;
  /** The standard allowance. */
  seconds: number;
  topics: string[];
}

export interface Sitter extends StudentTraits {
  /** From 0 to 1. They know the answer to every item that has leaked to more than this share of students. */
  leakRank: number;
}

export interface ItemResponse {
  item: SimulatedItem;
  mark: number;
  /** How right the work is, from 0 to 1. It is the mark's share of the maximum, unless the item was re-keyed. */
  credit: number;
  choice?: string;
  seconds: number;
  rapidGuess: boolean;
  /** Whether they knew the answer beforehand. */
  foreknown: boolean;
}

/** The SD of log time within a student, from item to item. */
const TIME_SD = 0.3;
/** From leaving one item to entering the next. */
const NAVIGATION_SECONDS = 0.5;

/** The share of the usual time that it takes to give an answer that is known beforehand. */
const FOREKNOWN_TIME = 0.35;

/** The response to the item at `position` in the block. */
export function drawResponse(
  block: TimedBlock,
  student: Sitter,
  { item, position, rushed }: { item: SimulatedItem; position: number; rushed: boolean },
  { random, normal }: { random: Random; normal: () => number },
): ItemResponse {
  const foreknown = student.leakRank < (item.leaked ?? 0);
  const fatigue = 0.5 + Math.min(1, position / block.length);
  const rapidGuess = random() < (rushed ? 0.5 : student.guessRate * fatigue) && !foreknown;
  const strength = topicEffect(student.archetype, block.topics.indexOf(item.topic), block.topics.length);
  const ability = student.ability + block.topicStrength * strength;
  const drawn = rapidGuess ? guessMark(item, random) : drawMark(item, ability, random);
  const mark = foreknown ? item.maximum : drawn;
  const credit = mark / item.maximum;
  const logTime = -block.speedSpread * student.speed + TIME_SD * normal() + 0.15 * (0.5 - credit);
  const effort = Math.exp(logTime) * block.timeFactor * (foreknown ? FOREKNOWN_TIME : 1);
  const seconds = item.seconds * (rapidGuess ? 0.025 + 0.05 * random() : effort);
  const response = { item, mark, credit, seconds, rapidGuess, foreknown };
  if (item.kind !== "choice" || item.markedKey === undefined) return response;
  const choice = drawChoice(item, credit, random);
  return { ...response, choice, mark: choice === item.markedKey ? item.maximum : 0 };
}

/** The first pass through the block, as far as the clock allows, and the item that the clock cut off. */
export function drawResponses(
  block: TimedBlock,
  student: Sitter,
  nextItem: NextItem,
  random: Random,
): { responses: ItemResponse[]; cutOff?: SimulatedItem } {
  const draws = { random, normal: randomNormal.source(random)() };
  const responses: ItemResponse[] = [];
  let secondsLeft = block.seconds * student.timeAllowance;
  let workLeft = block.work;
  for (let position = 0; position < block.length; position++) {
    const item = nextItem(responses);
    const rushed = block.rushing && secondsLeft < 0.4 * workLeft;
    const response = drawResponse(block, student, { item, position, rushed }, draws);
    secondsLeft -= response.seconds + NAVIGATION_SECONDS;
    workLeft -= item.seconds;
    if (secondsLeft < 0) return { responses, cutOff: item };
    responses.push(response);
  }
  return { responses };
}

/** P(step k) ∝ exp Σ_{j≤k} a(θ − b_j). */
function drawMark(item: SimulatedItem, ability: number, random: Random): number {
  const chances = new Float64Array(item.scoreValues.length);
  for (const [step, difficulty] of item.steps.entries()) {
    chances[step + 1] = chances[step] + item.discrimination * (ability - difficulty);
  }
  softmaxInPlace(chances);
  let index = 0;
  for (let left = random() - chances[0]; left > 0 && index < item.steps.length; left -= chances[index]) index++;
  return item.scoreValues[index];
}

function guessMark(item: SimulatedItem, random: Random): number {
  return item.kind === "choice" && random() < 1 / item.choices.length ? item.maximum : 0;
}

/** The NAEP study's rule: every item completed, each in at least its 5th-percentile time. */
export function inefficiencyOf(block: TimedBlock, responses: ItemResponse[]): "tooFast" | "tooSlow" | undefined {
  if (responses.length < block.length) return "tooSlow";
  // Guesses fill part of the fastest 5%, which leaves about 2% to honest work.
  const fastest = Math.exp(-1.25 * Z_90 * Math.hypot(block.speedSpread, TIME_SD));
  return responses.some(({ item, seconds }) => seconds < fastest * item.seconds) ? "tooFast" : undefined;
}

/** A student's log, written a visit at a time. */
export class SittingLog {
  readonly events: ActionEvent[] = [];
  #clock = 0;
  readonly #block: TimedBlock;
  readonly #student: StudentTraits;
  readonly #random: Random;

  constructor(block: TimedBlock, student: StudentTraits, random: Random) {
    this.#block = block;
    this.#student = student;
    this.#random = random;
  }

  answer(response: ItemResponse): void {
    const actions = (response.rapidGuess || response.foreknown ? answerActions : effortfulActions)(
      this.#work(response),
    );
    this.#visit(response.item, this.#block.adaptive ? [...actions, "submit"] : actions, response.seconds);
  }

  /** Time runs out as the student enters the item. */
  cutOff(item: SimulatedItem): void {
    this.#log(item, ENTER);
  }

  /** Second looks, with the time that is left. */
  review(responses: ItemResponse[]): void {
    const random = this.#random;
    const allowed = this.#block.seconds * this.#student.timeAllowance;
    for (const response of responses) {
      const chance = (this.#student.strategy === "methodical" ? 0.2 : 0.08) * (1.5 - response.credit);
      const seconds = response.item.seconds * (0.1 + 0.25 * random()) * this.#block.timeFactor;
      if (response.rapidGuess || random() >= chance || this.#clock + seconds > allowed) continue;
      this.#visit(response.item, random() < 0.4 ? revisedActions(this.#work(response)) : ["scroll"], seconds);
    }
  }

  #work({ item, credit, choice }: ItemResponse): ItemWork {
    return { item, student: this.#student, credit, choice, random: this.#random };
  }

  #visit(item: SimulatedItem, actions: string[], seconds: number): void {
    const steps = [...actions, LEAVE];
    const gaps = steps.map(
      (action, index) => relativePause(action, steps[index - 1]) * (0.3 - Math.log(1 - this.#random())),
    );
    const scale = seconds / gaps.reduce((total, gap) => total + gap);
    this.#log(item, ENTER);
    for (const [index, action] of steps.entries()) {
      this.#clock += gaps[index] * scale;
      this.#log(item, action);
    }
    this.#clock += NAVIGATION_SECONDS;
  }

  #log(item: SimulatedItem, done: string): void {
    const action = asLogged(item, done);
    if (action === undefined) return;
    this.events.push({ item: item.id, action, time: Math.round(this.#clock * 100) / 100, itemType: item.kind });
  }
}

/** The relative time before an action: long for the reading, short within one movement of the hand. */
function relativePause(action: string, previous: string | undefined): number {
  if (previous === undefined) return 3;
  if (previous === "submit") return 0.01;
  return action.startsWith("drop:") || (action === previous && action !== "tool:scratchwork") ? 0.12 : 1;
}
