/** What the teacher has asked for, and the call that saves it. It is ahead of the server during a call, and after a refusal. */
import type { AnalysedSheet, SheetOptions, SheetRevision } from "../../protocol/cohorts.ts";
import type { Client } from "../../sdk/client/index.ts";

const SETTINGS = ["title", "boundaries", "earlier", "model", "questionMap", "earlierStudents"] as const;

export class ExamDraft {
  options: SheetOptions;
  /** Whether the marks must be read again, and not only analysed. */
  mustRead: boolean;

  readonly #history: SheetOptions[] = [];

  constructor(options: SheetOptions = {}, mustRead = false) {
    this.options = options;
    this.mustRead = mustRead;
  }

  get canUndo(): boolean {
    return this.#history.length > 0;
  }

  change(changes: SheetOptions): void {
    if (Object.keys(changes).length > 0) this.#history.push(this.options);
    this.#set({ ...this.options, ...changes });
  }

  undo(): void {
    this.#set(this.#history.pop() ?? this.options);
  }

  /** Undefined where there is neither a file to read nor a saved exam to change. */
  async save(
    client: Client,
    cohort: string,
    files?: File[],
    saved?: AnalysedSheet,
  ): Promise<AnalysedSheet | undefined> {
    const { options } = this;
    const sheet = await this.#send(client, cohort, files, saved);
    if (this.options !== options) return sheet;
    // The reader fits another file's layout to this one. The next correction must be made to what it used.
    if (this.mustRead && options.layout) this.options = { ...options, layout: sheet?.layout ?? options.layout };
    this.mustRead = false;
    return sheet;
  }

  #set(options: SheetOptions): void {
    const keys = Object.keys({ ...this.options, ...options }) as (keyof SheetOptions)[];
    this.mustRead ||= keys.some((key) => options[key] !== this.options[key] && !SETTINGS.some((one) => one === key));
    this.options = options;
  }

  #send(client: Client, cohort: string, files?: File[], saved?: AnalysedSheet): Promise<AnalysedSheet> | undefined {
    const { options, mustRead } = this;
    // Each call sends all of the exam's corrections, so it would undo any that a colleague has made meanwhile.
    const ifRevisedAt = saved && (saved.revisedAt ?? "never");
    if (files && mustRead) return client.uploadSheet(cohort, files, { ...options, replaces: saved?.id, ifRevisedAt });
    if (!saved) return undefined;
    const settings: SheetRevision = { ...Object.fromEntries(SETTINGS.map((key) => [key, options[key]])), ifRevisedAt };
    if (!saved.reading?.fromAttempts || !mustRead) return client.reviseSheet(cohort, saved.id, settings);
    const { blanks, attempt } = options;
    return client.analyseAttempts(cohort, { ...settings, blanks, attempt, name: saved.name, replaces: saved.id });
  }
}

/** What would have the sheet read and analysed as it was. */
export function optionsOf({ settings, reading = {}, layout }: AnalysedSheet): SheetOptions {
  const { fingerprint, fromAttempts, hasLayout, hasBank, ...rules } = reading;
  return { ...settings, ...rules, layout: hasLayout && layout, keepBank: hasBank };
}
