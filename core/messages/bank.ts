/** Banks, and what was done with their items in training. */
import type { Catalogue } from "./catalogue.ts";

export const BANK_MESSAGES = {} satisfies Catalogue;
