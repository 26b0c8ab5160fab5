/**
 * Notes, issues and warnings are data: a code, its values and the students whom it is about. They become sentences only
 * where they are shown, so that each reader gets advice that they can follow.
 */
import { ANALYSIS_MESSAGES } from "./analysis.ts";
import { BANK_MESSAGES } from "./bank.ts";
import { BATCH_MESSAGES } from "./batch.ts";
import type { Advise, Catalogue, MessageOf, WordNested } from "./catalogue.ts";
import { CHECK_MESSAGES } from "./check.ts";
import { ESTIMATE_MESSAGES } from "./estimates.ts";
import { FILE_MESSAGES } from "./files.ts";
import { FLAGS_MESSAGES } from "./flags.ts";
import { MARKS_MODEL_MESSAGES } from "./marks-models.ts";
import { noOptions, type OptionSpelling } from "./options.ts";
import { SHEET_FAULT_MESSAGES } from "./sheet-faults.ts";
import { SHEET_MESSAGES } from "./sheets.ts";
import { STRATEGIES_MESSAGES } from "./strategies.ts";
import { TRAINING_MESSAGES } from "./training.ts";

export const ENGLISH = {
  /** A finished sentence: an error that advises no option, or a note from a version 1 record. */
  text: ({ text }: { text: string }): string => text,
  ...SHEET_MESSAGES,
  ...SHEET_FAULT_MESSAGES,
  ...ANALYSIS_MESSAGES,
  ...FILE_MESSAGES,
  ...BATCH_MESSAGES,
  ...ESTIMATE_MESSAGES,
  ...MARKS_MODEL_MESSAGES,
  ...TRAINING_MESSAGES,
  ...STRATEGIES_MESSAGES,
  ...FLAGS_MESSAGES,
  ...CHECK_MESSAGES,
  ...BANK_MESSAGES,
};

export type Message = MessageOf<typeof ENGLISH>;

export const textMessage = (text: string, students?: string[]): Message => ({
  code: "text",
  values: { text },
  ...(students && { students }),
});

/**
 * Words a message in English.
 *
 * @param spell How the reader sets an option that the message advises. By default they can set none, and get no advice.
 * @returns Plain text, which may quote users' own: escape it before it goes into a page. A code from a later release
 * comes back as the code itself.
 * @example
 * for (const message of analysis.messages) console.log(wordMessage(message));
 */
export function wordMessage({ code, values }: Message, spell: OptionSpelling = noOptions): string {
  const advise: Advise = (purpose, option, value) => {
    const setting = spell(option, value);
    return setting === undefined ? "" : ` ${purpose}, use ${setting}.`;
  };
  const word: WordNested = (nested) => wordMessage(nested as Message, spell);
  const wordings: Catalogue = ENGLISH;
  return Object.hasOwn(wordings, code) ? wordings[code](values as never, advise, word) : code;
}
