import { z } from "zod";
import type { Estimate } from "../../core/estimate.ts";
import { flag, message, schemaOf } from "./core-types.ts";

const numbers = z.array(z.number());
const mayBeThin = {
  thin: z.string().optional().describe("Present where the evidence is too thin to act on, and says why."),
  thinReason: message.optional(),
};

const level = z.enum(["less", "usual", "more"]).describe("Against other students on the same items.");
const habit = z.object({ level, items: z.int(), usualItems: z.number(), of: z.int() }).optional();

const strategy = z.object({ id: z.int(), label: z.string(), probability: z.number() });

export const ability = z.object({
  estimate: z.number(),
  se: z.number(),
  interval: z.tuple([z.number(), z.number()]).describe("90%."),
  scale: z.enum(["theta", "outcome"]),
  scaleId: z.string().describe("Estimates can be compared only where this is the same."),
  fromMarks: z.object({ estimate: z.number(), se: z.number() }).describe("From the recorded marks alone."),
  withoutPrior: z
    .object({ estimate: z.number(), se: z.number() })
    .optional()
    .describe("With no pull toward the training cohort's mean: for growth, and for a group's mean."),
  ...mayBeThin,
});

export const estimate = schemaOf<Estimate>()(
  z.object({
    student: z.string(),
    attempt: z.string().optional(),
    test: z.string().optional(),
    model: z.string().describe("The bundle's content hash."),
    strategies: z.record(z.string(), strategy).optional().describe("On items that training had no marks for."),
    items: z
      .record(
        z.string(),
        z.object({
          pCorrect: z.number().describe("The chance of over half marks. It never uses this item's own mark."),
          scoreValues: numbers,
          scoreProbabilities: numbers,
          rapidGuess: z.literal(true).optional(),
          skipped: z.literal(true).optional(),
          changed: z
            .literal(true)
            .optional()
            .describe("The item has changed since training, and does not move ability."),
          strategy: strategy.optional(),
          ...mayBeThin,
        }),
      )
      .optional(),
    ability: ability.optional(),
    pacing: z
      .object({
        pEfficient: z.number(),
        pTooFast: z.number().optional(),
        pTooSlow: z.number().optional(),
        derivedFrom: z
          .enum(["blocks", "later-part"])
          .optional()
          .describe("Where training derived its label from the logs."),
        ...mayBeThin,
      })
      .optional(),
    speed: z
      .object({
        estimate: z.number().describe("ln(the usual time / this student's). 0.2 is 22% quicker."),
        se: z.number(),
        ...mayBeThin,
      })
      .optional(),
    outOfTime: z
      .object({
        probability: z.number(),
        itemsLeft: z.int(),
        secondsNeeded: z.number(),
        secondsLeft: z.number(),
        ...mayBeThin,
      })
      .optional(),
    style: z
      .object({
        label: z.string(),
        pace: z.object({ level }).optional(),
        revisiting: habit,
        tools: habit,
        skipping: habit,
        ...mayBeThin,
      })
      .optional(),
    flags: z.array(flag).optional(),
    archetype: z
      .object({
        id: z.int(),
        label: z.string(),
        probabilities: numbers,
        fitsNone: z.literal(true).optional(),
        ...mayBeThin,
      })
      .optional(),
    next: z.object({ item: z.string().optional(), stop: z.boolean() }).optional(),
    effort: z.number().optional(),
    warnings: z.array(z.string()).optional(),
    messages: z.array(message).optional(),
  }),
).meta({ id: "Estimate" });
