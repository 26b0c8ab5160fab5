/** An element that can word any of the server's messages. Their English is 13 KB gzipped, so no first load may import this. */
import { type Message, wordMessage } from "../../core/messages/index.ts";
import type { OptionSpelling } from "../../core/messages/options.ts";
import { WorkingsElement } from "./element.ts";
import { type WordingTable, wordByEntry } from "./wording.ts";

export abstract class MessageElement<Words extends WordingTable> extends WorkingsElement<Words> {
  /** By the entry `message.<code>` where the host or the element has one. `spell` names a control for an option. */
  protected say(message: Message, spell?: OptionSpelling): string {
    return wordByEntry(this.words, message) ?? wordMessage(message, spell);
  }
}
