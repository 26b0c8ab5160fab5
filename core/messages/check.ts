/** Why an item is held to have changed. */
import type { Catalogue } from "./catalogue.ts";

export const CHECK_MESSAGES = {} satisfies Catalogue;
