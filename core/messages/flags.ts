/** Flags and working styles, with their evidence. */
import type { Catalogue } from "./catalogue.ts";

export const FLAGS_MESSAGES = {} satisfies Catalogue;
