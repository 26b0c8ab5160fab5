/** Each kind of finding about an item, the gravest first: its name, and what an item writer can do about it. */

export interface Advice {
  /** `fix`: students may be marked wrongly or unfairly. `review`: the item could be better. `note`: worth knowing. */
  level: "fix" | "review" | "note";
  heading: string;
  /** For the table of items. */
  tag: string;
  advice: string;
}

const ON_BIAS =
  "Look for a word, a context or a convention that one group knows better. If the gap is in what the item is meant to test, it may be fair.";

export const ADVICE = {
  key: {
    level: "fix",
    heading: "The key looks wrong",
    tag: "Check the key",
    advice: "Work the item yourself. If the key is wrong, correct it, mark the item again and retrain.",
  },
  reversed: {
    level: "fix",
    heading: "Stronger students do worse",
    tag: "Check the marking",
    advice: "Check the mark scheme first, then look for wording that misleads a careful reader.",
  },
  bias: {
    level: "fix",
    heading: "Much harder for one group",
    tag: "Large gap by group",
    advice: ON_BIAS,
  },
  variant: {
    level: "fix",
    heading: "Variants of one question are not equally hard",
    tag: "Unlike its family",
    advice:
      "Compare it with the other variants, then even it up or retire it. Ability allows for the difference, but a total of marks depends on which variant a student drew.",
  },
  drifted: {
    level: "fix",
    heading: "It has become easier or harder",
    tag: "Has changed",
    advice:
      "If it was edited, give it a new version in the bank. If not, and it is easier, its answer may have leaked: retire it.",
  },
  slightBias: { level: "review", heading: "Somewhat harder for one group", tag: "Gap by group", advice: ON_BIAS },
  giveaway: {
    level: "review",
    heading: "One action all but settles the mark",
    tag: "One action settles it",
    advice:
      "If it is the answer itself, or the step that the item tests, all is well. If it is a hint that shows the answer, rewrite it. If it is feedback written after marking, leave it out of the logs and retrain.",
  },
  lure: {
    level: "review",
    heading: "A wrong option draws strong students",
    tag: "Strong distractor",
    advice: "It may be defensible as a second right answer. Make it clearly wrong, or tighten the question.",
  },
  weak: {
    level: "review",
    heading: "Marks say little about ability",
    tag: "Says little",
    advice:
      "Look for an ambiguity, a clue that lets anyone answer, or content that the rest of the test does not cover. Rewrite or replace it.",
  },
  misfit: {
    level: "review",
    heading: "Marks do not follow the item's curve",
    tag: "Off its curve",
    advice:
      "Too many marks among weak students suggest a clue or a leaked answer. Too few among the strong suggest a trap.",
  },
  hard: {
    level: "review",
    heading: "Hardly anyone earns the marks",
    tag: "Very hard",
    advice: "Check that the mark scheme accepts every right answer, and that the content has been taught.",
  },
  skipped: {
    level: "review",
    heading: "Often left with no answer",
    tag: "Often skipped",
    advice:
      "Check that it displays properly, that it is clear how to answer, and that it does not look longer than it is.",
  },
  guessed: {
    level: "review",
    heading: "Often answered too fast to have been read",
    tag: "Often guessed",
    advice: "If it comes late, students may be out of time. If not, shorten the reading that it asks for.",
  },
  notReached: {
    level: "review",
    heading: "Many students never reach it",
    tag: "Often not reached",
    advice: "Allow more time or shorten the test, unless speed is part of what it measures.",
  },
  method: {
    level: "note",
    heading: "The way of working largely decides the mark",
    tag: "Method matters",
    advice: "Check that the way that succeeds is the skill that the item is meant to test.",
  },
  unused: {
    level: "note",
    heading: "A wrong option that hardly anyone chooses",
    tag: "Unused option",
    advice: "Replace it with a mistake that students really make, or drop it.",
  },
  easy: {
    level: "note",
    heading: "Nearly everyone earns the marks",
    tag: "Very easy",
    advice: "That is fine as a warm-up or a check of mastery, but it tells few students apart.",
  },
  thin: {
    level: "note",
    heading: "Too few students to judge",
    tag: "Few students",
    advice: "Give it to more students before you rely on its figures.",
  },
} satisfies Record<string, Advice>;

export type FindingKind = keyof typeof ADVICE;
