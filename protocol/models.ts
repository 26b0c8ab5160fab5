/** Publishing and checking a bank's models. Fields are in the schemas. */
import type { z } from "zod";
import type * as checks from "./schemas/checks.ts";
import type * as schemas from "./schemas/models.ts";

export type Publication = z.infer<typeof schemas.publication>;
export type ModelHistory = z.infer<typeof schemas.modelHistory>;
export type PublishRequest = z.infer<typeof schemas.publishRequest>;
export type RollbackRequest = z.infer<typeof schemas.rollbackRequest>;
export type CheckStatus = z.infer<typeof checks.checkStatus>;
export type NamedItem = z.infer<typeof checks.namedItem>;

/** Set on a page of an export or a model that has more after it: send its value as `cursor`. */
export const NEXT_CURSOR_HEADER = "Workings-Next-Cursor";
