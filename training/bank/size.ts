/** How large a bank may be, and which models it can afford. What an estimate lists is for core/listed-items.ts to say. */

export const MAX_ITEMS = 20_000;
/** A model of every item at once is cheap up to the first, and possible up to the second. */
const JOINT_ITEMS = { cheap: 200, possible: 2000 };
const LEAST_SHARE_GIVEN = 1 / 4;

/**
 * Whether the items are too many, and each student has too few of them, for the models that read all of them together:
 * archetypes and links between items. Their cost would be out of step with a student's own items.
 */
export const isLargeBank = (items: number, itemsAStudent: number): boolean =>
  items > JOINT_ITEMS.possible || (items > JOINT_ITEMS.cheap && !(itemsAStudent >= LEAST_SHARE_GIVEN * items));
