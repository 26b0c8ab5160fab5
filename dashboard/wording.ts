/** `workings/dashboard/wording`: every word of the elements and the page, as one table. It is an entry of its own because it is large. */
import { ENGLISH as MESSAGES, type Message, wordMessage } from "../core/messages/index.ts";
import { BASE_WORDING } from "./base/wording.ts";
import { BATCH_WORDING } from "./batch/wording.ts";
import { EXAM_WORDING } from "./exam/wording.ts";
import { ITEM_WORDING } from "./item/wording.ts";
import { LIVE_WORDING } from "./live/wording.ts";
import { PAGE_WORDING } from "./page-wording.ts";
import { STUDENT_WORDING } from "./student/wording.ts";

type MessageWording = { [One in Message as `message.${One["code"]}`]: (values: One["values"]) => string };

const MESSAGE_WORDING = Object.fromEntries(
  Object.keys(MESSAGES).map((code) => [
    `message.${code}`,
    (values: object) => wordMessage({ code, values } as Message),
  ]),
) as MessageWording;

type English = typeof BASE_WORDING &
  typeof LIVE_WORDING &
  typeof STUDENT_WORDING &
  typeof ITEM_WORDING &
  typeof EXAM_WORDING &
  typeof BATCH_WORDING &
  typeof PAGE_WORDING;

type Table = English & Omit<MessageWording, keyof English>;

/** Entries that replace the English. Text may stand for a function, with `{name}` for each of its values. */
export type Wording = { [Key in keyof Table]?: Table[Key] | string };

/**
 * The English of every entry. The server's messages are under `message.` and their code.
 *
 * @example
 * const french: typeof ENGLISH = { ...ENGLISH, "class.heading": "Classe en direct" };
 */
export const ENGLISH: Table = {
  ...MESSAGE_WORDING,
  ...BASE_WORDING,
  ...LIVE_WORDING,
  ...STUDENT_WORDING,
  ...ITEM_WORDING,
  ...EXAM_WORDING,
  ...BATCH_WORDING,
  ...PAGE_WORDING,
};
