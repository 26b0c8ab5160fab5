/** Schemas of types that core owns. Core's type is the source, and a schema that drifts from it does not compile. */
import { z } from "zod";
import { type MarksLayout, marksLayoutSchema } from "../../core/cohort/layout.ts";
import type { Flag, ScheduledFlag } from "../../core/flags/flag.ts";
import type { Message } from "../../core/messages/index.ts";
import type { Strategy } from "../../core/strategies/model.ts";

/** Every field of a type at any depth, such as `ability.se`. */
type FieldPaths<T> = T extends Message
  ? never
  : T extends readonly (infer Element)[]
    ? FieldPaths<Element>
    : T extends object
      ? string extends keyof T
        ? FieldPaths<T[keyof T]>
        : { [Field in keyof T & string]: Field | `${Field}.${FieldPaths<T[Field]>}` }[keyof T & string]
      : never;

type Unshared<A, B> = Exclude<FieldPaths<A>, FieldPaths<B>> | Exclude<FieldPaths<B>, FieldPaths<A>>;

/** Assignability alone would pass a schema that lacks an optional field. The compiler's error names the fields. */
type SameShape<Type, Inferred> = [Unshared<Type, Inferred>] extends [never]
  ? [Type] extends [Inferred]
    ? unknown
    : { schemaIsNarrowerThan: Type }
  : { fieldsNotInBoth: Unshared<Type, Inferred> };

/** `schemaOf<Estimate>()(z.object({ … }))` compiles only if the two have the same fields, of the same types. */
export const schemaOf =
  <Type>() =>
  <Schema extends z.ZodType<Type>>(schema: Schema & SameShape<Type, z.output<Schema>>): z.ZodType<Type> =>
    schema;

/** Open to any code, since each release adds some. */
export const message = z
  .object({ code: z.string(), values: z.looseObject({}), students: z.array(z.string()).optional() })
  .meta({
    id: "Message",
    description: "A note as data, with the students whom it is about.",
  }) as z.ZodType as z.ZodType<Message>;

const flagFields = { code: z.string(), values: z.looseObject({}) };

export const flag = z
  .object({ ...flagFields, text: z.string() })
  .meta({ id: "Flag", description: "A reason to look, with its evidence." }) as z.ZodType as z.ZodType<Flag>;

export const scheduledFlag = z.object({ ...flagFields, after: z.number(), until: z.number().optional() }).meta({
  id: "ScheduledFlag",
  description: "A flag that holds from `after` seconds past the attempt's last event, up to `until`.",
}) as z.ZodType as z.ZodType<ScheduledFlag>;

export const strategy = z
  .looseObject({ id: z.int(), label: z.string(), description: z.string(), share: z.number() })
  .meta({
    id: "Strategy",
    description: "A way of working on an item, as a bundle's manifest has it.",
  }) as z.ZodType as z.ZodType<Strategy>;

export const marksLayout: z.ZodType<MarksLayout> = marksLayoutSchema.meta({ id: "MarksLayout" });
