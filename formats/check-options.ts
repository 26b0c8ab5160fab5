/** A program in plain JavaScript can pass anything as an option, and must hear which one is wrong. */
import * as z from "zod";
import { InputError } from "../core/errors.ts";

/** @param shape The type of each option, where it is given. Other names are passed over. */
export function checkOptions(options: unknown, shape: Record<string, z.ZodType>): void {
  const { error } = z
    .object(Object.fromEntries(Object.entries(shape).map(([name, type]) => [name, type.nullish()])))
    .safeParse(options);
  if (!error) return;
  const [{ path, message }] = error.issues;
  throw new InputError({ code: "option-invalid", values: { option: z.core.toDotPath(path), fault: message } });
}
