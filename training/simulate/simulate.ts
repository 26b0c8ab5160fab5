/**
 * A maths test with known truth. Each student comes from a random stream of their own, so the first hundred of a
 * million are the hundred that a smaller run gives, and any number can be streamed.
 */
import { sum } from "d3-array";
import { randomNormal } from "d3-random";
import type { ActionEvent, LabelledAttempt } from "../../core/attempt.ts";
import type { BankItem } from "../../core/bank/item.ts";
import { InputError } from "../../core/errors.ts";
import { type Random, seededRandom } from "../../core/random.ts";
import { bankRow, type ItemEdit, withEdits } from "./edits.ts";
import { adaptiveForm, drawForm, type FormPlan, formPlan, itemNamed, type NextItem } from "./forms.ts";
import {
  generateFamilies,
  generateItems,
  type ItemSpec,
  MAX_ITEMS,
  type SimulatedItem,
  withItemDefaults,
} from "./items.ts";
import {
  drawResponse,
  drawResponses,
  type ItemResponse,
  inefficiencyOf,
  type Sitter,
  SittingLog,
  type TestConditions,
  type TimedBlock,
} from "./sitting.ts";
import { drawStudent, type StudentTraits } from "./student.ts";

export interface TestOptions {
  /** How many to generate (10 by default), or the items themselves. */
  items?: number | ItemSpec[];
  /** The same seed gives the same items and students. 1 by default. */
  seed?: number;
  /** How many patterns of topic strengths there are: 3 by default, at most one a topic. 0 leaves ability alone. */
  archetypes?: number;
  /** What an archetype gains on its strong topic and loses on its weak one, in SDs of ability: 1.2 by default. */
  topicStrength?: number;
  /** The share of students who make rapid guesses: 0.12 by default. At 0 nobody does, even when short of time. */
  guessers?: number;
  /** The standard time allowed. By default about one student in eight runs out; `Infinity` lets everyone finish. */
  minutes?: number;
  /** The SD of log time between students: 0.25 by default. */
  speedSpread?: number;
  /**
   * Each student meets the items in an order of their own, submits each, and cannot go back. Where `form` is a number,
   * each item is chosen to suit the marks so far.
   */
  adaptive?: boolean;
  /** Whether attempts carry their true ability as an outcome. By default only marks tell of it. */
  abilityOutcome?: boolean;
  /** Makes the items a bank. Each student is given this many at random, or everyone is given those listed. */
  form?: number | string[];
  /** Generated items come in families of this many variants. By default they have no families. */
  familySize?: number;
  /** What has happened to the items, in order. */
  edits?: ItemEdit[];
  /** Added to everyone's ability, in SDs: a stronger cohort, or growth. */
  abilityShift?: number;
  /** Multiplies the time that work takes, and not the time allowed: 1.25 is 25% slower. */
  timeFactor?: number;
  /** From 1 up, and each attempt's `attempt`. At another sitting the same students have new forms and new luck. */
  sitting?: number;
}

export interface SimulateOptions extends TestOptions {
  /** 500 by default. */
  students?: number;
  /** The index of the first student: 0 by default. Start after an earlier cohort for new students on the same items. */
  firstStudent?: number;
}

export interface StudentTruth extends StudentTraits {
  student: string;
  className: string;
  /** The items answered by a rapid guess. */
  rapidGuesses: string[];
  /** The leaked items whose answers they knew. Absent where there are none. */
  foreknown?: string[];
  /** False where time ran out. */
  finished: boolean;
}

export interface SimulatedStudent {
  attempt: LabelledAttempt;
  truth: StudentTruth;
}

/** A student who is handed one item at a time, with no time limit. */
export interface SimulatedSitting {
  /** Works on any item of the bank, and gives the new events and the mark. */
  answer(item: string): { events: ActionEvent[]; mark: number };
  /** The attempt so far, and the truth. */
  soFar(): SimulatedStudent;
}

export interface SimulatedTest {
  items: SimulatedItem[];
  /** The items as a bank table. */
  bank: BankItem[];
  /** The standard time allowed. */
  minutes: number;
  /** The same student for the same index, from 0 up. */
  student(index: number): SimulatedStudent;
  /** The same student, ready for items that the caller chooses. */
  sit(index: number): SimulatedSitting;
}

export interface Simulation {
  attempts: LabelledAttempt[];
  items: SimulatedItem[];
  /** The items as a bank table. */
  bank: BankItem[];
  /** In the order of `attempts`. */
  truth: StudentTruth[];
}

const CLASS_SIZE = 28;
const SECOND_BLOCK_ITEMS = 15;
/** The time allowed suits a student who is this many SDs slower than the median. */
const TIME_MARGIN = 1.2;
const STREAM = { items: 0, secondBlock: 1, class: 2, student: 3, sitting: 4, leak: 5 };

/**
 * Simulates a cohort's logs and marks. The data shows nothing about real students.
 *
 * @param options By default 500 students sit 10 items, from seed 1. `TestOptions` gives the rest.
 * @returns The attempts, ready for `train`; the items, also as a bank table; and each student's true traits.
 * @throws InputError where a count, a share or an item is out of range.
 * @example
 * const { attempts, truth } = simulate({ students: 500, items: 10, seed: 1 });
 */
export function simulate({ students = 500, firstStudent = 0, ...options }: SimulateOptions = {}): Simulation {
  if (!Number.isInteger(students) || students < 0) throw new InputError("Give a whole number of students.");
  if (!Number.isInteger(firstStudent) || firstStudent < 0)
    throw new InputError("The first student's index is from 0 up.");
  const { items, bank, student } = simulateTest(options);
  const cohort = Array.from({ length: students }, (_, index) => student(firstStudent + index));
  return { attempts: cohort.map(({ attempt }) => attempt), items, bank, truth: cohort.map(({ truth }) => truth) };
}

/**
 * A simulated test that gives its students one at a time, so that a cohort need not fit in memory.
 *
 * @param options As for `simulate`, which gives the same students for the same options.
 * @throws InputError where a count, a share or an item is out of range.
 * @example
 * const { attempt, truth } = simulateTest({ items: 30 }).student(999_999);
 */
export function simulateTest(options: TestOptions = {}): SimulatedTest {
  const { seed = 1, guessers = 0.12, speedSpread = 0.25, adaptive = false, topicStrength = 1.2 } = options;
  const { abilityShift = 0, timeFactor = 1, sitting = 1 } = options;
  checkRanges(options);
  const items = withEdits(testItems(options, seed), options.edits ?? []);
  const byId = new Map(items.map((item) => [item.id, item]));
  const archetypes = archetypeCount(items, options.archetypes);
  const conditions = {
    rushing: guessers > 0,
    speedSpread,
    adaptive,
    topicStrength: archetypes > 1 ? topicStrength : 0,
    timeFactor,
  };
  const plan = formPlan(items, options.form);
  const block = timedBlock(plan, topicsOf(items), conditions, options.minutes);
  const unseenItems = generateItems(SECOND_BLOCK_ITEMS, seededRandom(seed, STREAM.secondBlock)).map(withItemDefaults);
  const unseenPlan = formPlan(unseenItems, undefined);
  const unseenBlock = timedBlock(unseenPlan, topicsOf(unseenItems), conditions);

  function candidate(index: number): Candidate {
    const classIndex = Math.floor(index / CLASS_SIZE);
    const schoolClass = {
      ability: randomNormal.source(seededRandom(seed, STREAM.class, classIndex))()(),
      archetype: classIndex % archetypes,
    };
    const first = seededRandom(seed, STREAM.student, index);
    const drawn = drawStudent({ archetypes, guessers }, schoolClass, first);
    const traits = { ...drawn, ability: drawn.ability + abilityShift };
    const sitter = { ...traits, leakRank: seededRandom(seed, STREAM.leak, index)() };
    const group = first() < 0.5 ? "A" : "B";
    const random = sitting === 1 ? first : seededRandom(seed, STREAM.sitting, sitting, index);
    const unseen = drawResponses(unseenBlock, sitter, inOrder(drawForm(unseenPlan, adaptive, random)), random);
    const inefficiency = inefficiencyOf(unseenBlock, unseen.responses);
    const student = `s${String(index + 1).padStart(4, "0")}`;
    const record: Candidate["record"] = (events, responses, given) => {
      const idsOf = (list: ItemResponse[]): string[] => list.map(({ item }) => item.id);
      const foreknown = idsOf(responses.filter((response) => response.foreknown));
      const versions = (given ?? plan.pool).flatMap(({ id, version }) =>
        version === undefined ? [] : [[id, version]],
      );
      return {
        attempt: {
          student,
          ...(options.sitting !== undefined && { attempt: String(sitting) }),
          events,
          marks: Object.fromEntries(responses.map(({ item, mark }) => [item.id, mark])),
          ...(given && { items: given.map(({ id }) => id) }),
          ...(versions.length > 0 && { versions: Object.fromEntries(versions) }),
          ...(traits.timeAllowance !== 1 && { timeAllowance: traits.timeAllowance }),
          ...(options.abilityOutcome && { ability: traits.ability }),
          efficient: !inefficiency,
          ...(inefficiency && { inefficiency }),
          group,
        },
        truth: {
          student,
          className: `C${classIndex + 1}`,
          ...traits,
          rapidGuesses: idsOf(responses.filter(({ rapidGuess }) => rapidGuess)),
          ...(foreknown.length > 0 && { foreknown }),
          finished: responses.length >= block.length,
        },
      };
    };
    return { sitter, random, record };
  }

  function student(index: number): SimulatedStudent {
    const { sitter, random, record } = candidate(index);
    const form = adaptive && plan.drawn ? undefined : drawForm(plan, adaptive, random);
    const nextItem = form ? inOrder(form) : adaptiveForm(plan, random);
    const { responses, cutOff } = drawResponses(block, sitter, nextItem, random);
    const log = new SittingLog(block, sitter, random);
    for (const response of responses) log.answer(response);
    if (!adaptive && cutOff) log.cutOff(cutOff);
    if (!adaptive && !cutOff) log.review(responses);
    const given = form ?? responses.map(({ item }) => item);
    return record(log.events, responses, options.form === undefined ? undefined : given);
  }

  function sit(index: number): SimulatedSitting {
    const { sitter, random, record } = candidate(index);
    const draws = { random, normal: randomNormal.source(random)() };
    const log = new SittingLog(block, sitter, random);
    const responses: ItemResponse[] = [];
    return {
      answer(id) {
        const place = { item: itemNamed(byId, id), position: responses.length, rushed: false };
        const response = drawResponse(block, sitter, place, draws);
        const logged = log.events.length;
        responses.push(response);
        log.answer(response);
        return { events: log.events.slice(logged), mark: response.mark };
      },
      soFar: () =>
        record(
          [...log.events],
          responses,
          responses.map(({ item }) => item),
        ),
    };
  }
  return { items, bank: items.map(bankRow), minutes: block.seconds / 60, student, sit };
}

/** A student about to start. */
interface Candidate {
  sitter: Sitter;
  random: Random;
  record(events: ActionEvent[], responses: ItemResponse[], given: SimulatedItem[] | undefined): SimulatedStudent;
}

const inOrder =
  (form: SimulatedItem[]): NextItem =>
  (responses) =>
    form[responses.length];

function checkRanges({ guessers = 0, minutes = 1, abilityShift = 0, timeFactor = 1, sitting = 1 }: TestOptions): void {
  if (!(guessers >= 0 && guessers <= 1)) throw new InputError("The share of guessers must be from 0 to 1.");
  if (!(minutes > 0)) throw new InputError("The minutes must be above 0.");
  if (!Number.isFinite(abilityShift)) throw new InputError("The shift in ability must be a number of SDs.");
  if (!(Number.isFinite(timeFactor) && timeFactor > 0)) throw new InputError("The time factor must be above 0.");
  if (!Number.isInteger(sitting) || sitting < 1) throw new InputError("Sittings are numbered from 1 up.");
}

function testItems({ items: given = 10, familySize }: TestOptions, seed: number): SimulatedItem[] {
  const count = typeof given === "number" ? given : given.length;
  if (!Number.isInteger(count) || count < 1 || count > MAX_ITEMS) {
    throw new InputError(`A simulated test has from 1 to ${MAX_ITEMS} items.`);
  }
  if (familySize !== undefined && (!Number.isInteger(familySize) || familySize < 1)) {
    throw new InputError("A family has a whole number of variants, from 1 up.");
  }
  const random = seededRandom(seed, STREAM.items);
  const generated = (): ItemSpec[] =>
    familySize ? generateFamilies(count, familySize, random) : generateItems(count, random);
  const specs = typeof given === "number" ? generated() : given;
  if (new Set(specs.map(({ id }) => id)).size < count) throw new InputError("Two items have the same id.");
  return specs.map(withItemDefaults);
}

function archetypeCount(items: SimulatedItem[], asked: number | undefined): number {
  const topics = topicsOf(items).length;
  if (asked === undefined) return Math.min(3, topics);
  if (Number.isInteger(asked) && asked >= 0 && asked <= topics) return Math.max(1, asked);
  throw new InputError(`Give from 0 to ${topics} archetypes: each is strong in one of the test's topics.`);
}

function timedBlock(
  { pool, length }: FormPlan,
  topics: string[],
  conditions: TestConditions,
  minutes?: number,
): TimedBlock {
  const work = sum(pool, (item) => item.seconds) * (length / pool.length);
  const usual = Math.round(work * Math.exp(TIME_MARGIN * conditions.speedSpread));
  return { ...conditions, length, work, topics, seconds: minutes === undefined ? usual : 60 * minutes };
}

function topicsOf(items: SimulatedItem[]): string[] {
  return [...new Set(items.map(({ topic }) => topic))];
}
