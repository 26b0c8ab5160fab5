import { z } from "zod";
import { name } from "../../core/field-schemas.ts";
import { bankOrTest, namingOne } from "./banks.ts";
import { timestamp } from "./common.ts";
import { message } from "./core-types.ts";
import { object, strictObject } from "./objects.ts";

export const checkRequest = namingOne(
  strictObject({
    ...bankOrTest,
    /** Use the attempts started since then, and not since the model was published. ISO 8601. */
    since: z.iso.datetime({ offset: true }).optional(),
  }),
);

export const clearRequest = namingOne(strictObject({ ...bankOrTest, item: name }));

export const namedItem = object({
  id: z.string(),
  /** Why, in plain words. */
  reasons: z.array(z.string()),
  /** The same as data. */
  messages: z.array(message),
  /** How many students' work on it had been checked when it was named. */
  students: z.int(),
  /** ISO 8601. */
  namedAt: timestamp,
});

export const checkStatus = object({
  bank: z.string(),
  /** The current model. */
  model: z.string(),
  /** When that model was last checked, and on how many students. Absent until it has been. */
  checkedAt: timestamp.optional(),
  students: z.int().optional(),
  /** The items that are no longer trusted. */
  changed: z.array(namedItem),
}).meta({ id: "CheckStatus" });
