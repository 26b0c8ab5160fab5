/**
 * What a test platform's own server does: hands out tokens, marks answers and says when a test is handed in. A real one
 * knows the student from their sign-in. This one has none, so it makes up an id that the browser remembers.
 */
import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { ApiError, type Client, type Ticket } from "workings/sdk/client";
import { z } from "zod";
import { ONE_NUMBER_WANTED } from "../player/number.ts";
import { DEMO_ITEMS, DEMO_SITTING, markOf } from "./items.ts";

const visitor = z.string().regex(/^guest-[\da-f-]{36}$/);
const sitting = z.object({ student: visitor.optional().catch(undefined) });
const submission = z.object({
  id: z.string(),
  student: visitor,
  item: z.enum(DEMO_ITEMS.map(({ id }) => id)),
  answer: z.record(z.string(), z.string()),
});

export function hostRoutes(client: Client): Hono {
  /** The first answer to each of a student's items. A real platform has these in its database. */
  const firstAnswers = new Map<string, { id: string; mark: number }>();
  // Only a practice test should grant these: either lets a student probe for the answers.
  const start = (student: string): Promise<Ticket> =>
    client.startAttempt({ ...DEMO_SITTING, student, grants: ["estimates", "model"] });
  return new Hono()
    .post("/*", bodyLimit({ maxSize: 4096 }))
    .post("/sittings", async (context) => {
      const { student = `guest-${randomUUID()}` } = sitting.parse(await context.req.json());
      const { id, token } = await start(student);
      const { marks, events } = await client.readAttempt(id);
      return context.json({ student, attempt: id, token, marks, events });
    })
    .post("/answers", async (context) => {
      const { id, student, item, answer } = submission.parse(await context.req.json());
      const [spec] = DEMO_ITEMS.filter((each) => each.id === item);
      const mark = markOf(spec, answer);
      if (mark === undefined) return context.text(ONE_NUMBER_WANTED, 422);
      const { id: attempt } = await start(student);
      const { marks } = await client.readAttempt(attempt);
      const key = `${student} ${item}`;
      const first = firstAnswers.get(key) ?? (item in marks ? { id: "", mark: marks[item] } : { id, mark });
      firstAnswers.set(key, first);
      await client.updateAttempt(attempt, { marks: { [item]: first.mark } });
      if (DEMO_ITEMS.every((each) => each.id in marks || firstAnswers.has(`${student} ${each.id}`)))
        await client.finishAttempt(attempt);
      const { maximum, working } = spec;
      return context.json({ mark: first.mark, maximum, working, alreadyAnswered: first.id !== id });
    })
    .onError((error, context) => context.text(error.message, error instanceof ApiError ? 502 : 400));
}
