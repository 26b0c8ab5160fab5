import * as z from "zod";
import { checkOptions } from "../check-options.ts";
import { type ReadOptions, SECONDS_PER_UNIT } from "./options.ts";

const names = z.array(z.string());

/** Those that are easily given in the wrong shape. */
const TYPES = {
  columns: z
    .object({ student: names.optional(), action: names.optional(), scores: names.optional() })
    .catchall(z.string().optional()),
  timeUnit: z.enum(Object.keys(SECONDS_PER_UNIT)),
  tests: names,
  missingCodes: z.array(z.number()),
  bank: z.array(z.object({ item: z.string() })),
};

export const checkReadOptions = (options: ReadOptions): void => checkOptions(options, TYPES);
