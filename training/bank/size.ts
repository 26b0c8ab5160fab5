/** Where a test ends and a bank begins. */

export const MAX_ITEMS = 20_000;
/** A model of every item at once is cheap up to the first, and possible up to the second. */
const ITEMS_IN_A_TEST = { always: 200, most: 2000 };
const LEAST_SHARE_GIVEN = 1 / 4;

/**
 * Whether the items are few enough, or each student has enough of them, for the models that read all of them together:
 * archetypes and links between items. Their cost is then in step with a student's own items.
 */
export const isOneTest = (items: number, itemsAStudent: number): boolean =>
  items <= ITEMS_IN_A_TEST.always || (items <= ITEMS_IN_A_TEST.most && itemsAStudent >= LEAST_SHARE_GIVEN * items);
