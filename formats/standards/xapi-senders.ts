/**
 * What H5P and Moodle mean by statements that the specification alone would misread. Sources: h5p-php-library's
 * h5p-x-api.js and h5p-x-api-event.js, and the quiz transformers of Moodle's logstore_xapi.
 */
import * as z from "zod";
import { validate } from "./values.ts";

/** A sender's own fields are hints. One of another shape is no fault, and says nothing. */
const hint = <T extends z.ZodType>(schema: T): z.ZodType<z.output<T> | undefined> => schema.optional().catch(undefined);

const senderFields = z.object({
  result: hint(z.object({ completion: hint(z.boolean()), extensions: hint(z.record(z.string(), z.unknown())) })),
  context: hint(
    z.object({ contextActivities: z.object({ category: z.tuple([z.object({ id: z.string() })], z.unknown()) }) }),
  ),
});

/** They are read apart from the rest, and only when needed, since a statement with no id is named by what was read. */
const senderFieldsOf = (sent: unknown): z.output<typeof senderFields> => validate(senderFields, sent, "");

const H5P_PART = /[?&]subContentId=[^&]*$/;
const H5P_LIBRARY = /^https?:\/\/h5p\.org\/libraries\/H5P\.(\w+)/;
/** Content that is one question. Any other that stands alone, such as a question set or a book, is a whole test. */
const H5P_QUESTIONS = /^(MultiChoice|MultiMediaChoice|TrueFalse|Blanks|DragQuestion|DragText|MarkTheWords|Essay)$/;

const h5pLibrary = (sent: unknown): string | undefined =>
  H5P_LIBRARY.exec(senderFieldsOf(sent).context?.contextActivities.category[0].id ?? "")?.[1];

/** H5P names each part of its content, at whatever depth, by the content's address and a `subContentId`. */
export const h5pContentOf = (id: string): string | undefined =>
  H5P_PART.test(id) ? id.replace(H5P_PART, "") : undefined;

/** H5P says what kind of thing an object is only once it is answered. A part may yet turn out to hold other parts. */
export const mayBeH5pQuestion = (id: string, sent: unknown): boolean =>
  H5P_PART.test(id) || H5P_QUESTIONS.test(h5pLibrary(sent) ?? "");

/** Content of several questions says `completed` of itself when they are done. Whatever follows is another attempt. */
export function completesH5pTest(verb: string, id: string, sent: unknown): boolean {
  const library = verb === "completed" && !H5P_PART.test(id) ? h5pLibrary(sent) : undefined;
  return library !== undefined && !H5P_QUESTIONS.test(library);
}

/**
 * Whether a statement with an empty `response` was answered all the same. Moodle keeps only a response's ASCII letters
 * and digits, so that ">" and "да" become "", and sends the whole in an extension.
 */
export function hidesResponse(sent: unknown): boolean {
  const { completion, extensions = {} } = senderFieldsOf(sent).result ?? {};
  const copies = Object.entries(extensions).flatMap(([key, value]) => (key.endsWith("/response") ? [value] : []));
  if (copies.length > 0) return copies.some(holdsText);
  // H5P calls a question complete once it is checked, answered or not.
  return completion === true && h5pLibrary(sent) === undefined;
}

const holdsText = (copy: unknown): boolean =>
  (typeof copy === "object" ? Object.values(copy ?? {}) : [copy]).some(
    (part) => typeof part === "string" && part.trim() !== "",
  );
