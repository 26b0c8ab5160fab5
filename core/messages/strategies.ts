/** Why an item has no strategies. */
import type { Catalogue } from "./catalogue.ts";

export const STRATEGIES_MESSAGES = {} satisfies Catalogue;
