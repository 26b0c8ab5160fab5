/**
 * The exam that is open, and the calls that change it. The server keeps marks and not files, so the files stay here, and
 * go with each correction. Calls take turns, so that a correction never overtakes the one before it.
 */
import { sum } from "d3-array";
import type { AnalysedSheet, SheetOptions, SheetPreview, SheetSettings, SheetSummary } from "../../protocol/cohorts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { ApiError, type Client } from "../../sdk/client/index.ts";

const SETTINGS = ["title", "boundaries", "earlier", "model", "questionMap", "earlierStudents"] as const;

export interface SessionHost {
  client(): Client;
  onChange(): void;
  onShown(sheet: AnalysedSheet): void;
}

export class ExamSession {
  /** Oldest first. Undefined until they are known. */
  sheets?: SheetSummary[];
  /** As the server last accepted it. */
  saved?: AnalysedSheet;
  /** What the teacher has asked for. It is ahead of `saved` during a call, and after a refusal. */
  options: SheetOptions = {};
  files?: File[];
  preview?: SheetPreview;
  failure?: { error: unknown; retry: () => void };

  readonly #cohort: string;
  readonly #host: SessionHost;
  #earlierOptions: SheetOptions[] = [];
  #previewedAs?: string;
  /** Whether the marks must be read again, and not only analysed. */
  #mustRead = false;
  #waiting = 0;
  #queue: Promise<void> = Promise.resolve();

  constructor(cohort: string, host: SessionHost) {
    this.#cohort = cohort;
    this.#host = host;
  }

  get isBusy(): boolean {
    return this.#waiting > 0;
  }

  get isOnline(): boolean {
    return this.saved?.reading?.fromAttempts === true;
  }

  get canUndo(): boolean {
    return this.#earlierOptions.length > 0;
  }

  /** Opens that sheet if it is still there, and otherwise the latest. */
  open(id?: string): Promise<void> {
    return this.#run(() => this.#open(id));
  }

  /** A new exam, from its files. */
  add(files: File[]): Promise<void> {
    return this.#run(
      () => {
        this.#reset({}, files);
        return this.#save();
      },
      () => this.change({}),
    );
  }

  addOnline(name: string): Promise<void> {
    return this.#run(async () => {
      const sheet = await this.#host.client().analyseAttempts(this.#cohort, { name });
      this.#reset(optionsOf(sheet));
      await this.#show(sheet);
    });
  }

  /** Takes the marks of the online test as they are now. */
  refresh(): Promise<void> {
    this.#mustRead = true;
    return this.#run(() => this.#save());
  }

  /** Other files for this exam. Its settings stay, and so does a layout whose headings will show if it no longer fits. */
  replaceFiles(files: File[]): Promise<void> {
    return this.#run(
      () => {
        const { cells, joins, encoding, layout, ...kept } = this.options;
        const isChecked = layout?.sheets.every(({ tables = [] }) =>
          tables.every(({ columns }) => columns.some(({ heading }) => heading)),
        );
        const { saved } = this;
        this.#reset({ ...kept, layout: isChecked ? layout : undefined }, files);
        this.saved = saved;
        return this.#save();
      },
      () => this.change({}),
    );
  }

  /** Takes back the files that the exam was read from, after a reload. Says whether these are they. */
  async resume(files: File[]): Promise<boolean> {
    await this.#run(async () => {
      const { encoding } = this.options;
      const preview = await this.#previewOf(files, encoding);
      if (!preview || preview.fingerprint !== this.saved?.reading?.fingerprint) return;
      Object.assign(this, { files, preview });
      this.#previewedAs = encoding;
    });
    return this.files === files;
  }

  change(changes: SheetOptions): Promise<void> {
    const keys = Object.keys(changes);
    if (keys.length > 0) this.#earlierOptions.push(this.options);
    this.#mustRead ||= keys.some((key) => !SETTINGS.some((setting) => setting === key));
    return this.#apply({ ...this.options, ...changes });
  }

  dismissFailure(): Promise<void> {
    return this.#run(async () => {});
  }

  undo(): Promise<void> {
    this.#mustRead = true;
    return this.#apply(this.#earlierOptions.pop() ?? this.options);
  }

  /** Keeps other files, or some of this exam's tabs, as an exam of their own, and compares this one with it. */
  addEarlier(files: File[], reading: SheetOptions = {}, changes: SheetOptions = {}): Promise<void> {
    return this.#run(async () => {
      const upload = this.#host.client().uploadSheet(this.#cohort, files, reading);
      const { id } = await upload.catch(async (error) => {
        // It is corrected as any other exam is, and can then be chosen.
        if (error.reason && files !== this.files) {
          this.#reset(reading, files);
          this.preview = await this.#previewOf(files);
        }
        throw error;
      });
      this.sheets = await this.#host.client().listSheets(this.#cohort);
      this.change({ ...changes, earlier: id, earlierStudents: undefined });
    });
  }

  async readEarlier(): Promise<AnalysedSheet | undefined> {
    let earlier: AnalysedSheet | undefined;
    await this.#run(async () => {
      earlier = await this.#host.client().readSheet(this.#cohort, this.options.earlier ?? "");
    });
    return earlier;
  }

  delete(id: string): Promise<void> {
    return this.#run(async () => {
      await this.#host.client().deleteSheet(this.#cohort, id);
      await this.#open();
    });
  }

  #apply(options: SheetOptions): Promise<void> {
    this.options = options;
    // A later change, or another exam, has made this one needless.
    return this.#run(async () => (this.options === options ? this.#save() : undefined));
  }

  async #open(wanted?: string): Promise<void> {
    const sheets = await this.#host.client().listSheets(this.#cohort);
    this.sheets = sheets;
    const id = (sheets.find((sheet) => sheet.id === wanted) ?? sheets.at(-1))?.id;
    if (!id) return this.#reset({});
    const sheet = await this.#host.client().readSheet(this.#cohort, id);
    const options = optionsOf(sheet);
    this.#reset({ ...options, earlier: sheets.find((other) => other.id === options.earlier)?.id });
    this.saved = sheet;
    this.#host.onShown(sheet);
  }

  #reset(options: SheetOptions, files?: File[]): void {
    Object.assign(this, { options, files, saved: undefined, preview: undefined });
    this.#earlierOptions = [];
    this.#mustRead = files !== undefined;
  }

  /** Someone else may have deleted this exam, or the one that it is compared with. */
  async #forgetDeleted(): Promise<void> {
    const sheets = await this.#host.client().listSheets(this.#cohort);
    const isListed = (id?: string): boolean => sheets.some((sheet) => sheet.id === id);
    this.sheets = sheets;
    if (!isListed(this.options.earlier)) this.options = { ...this.options, earlier: undefined };
    if (isListed(this.saved?.id)) return;
    if (this.files) this.#reset(this.options, this.files);
    else await this.#open();
  }

  async #save(): Promise<void> {
    if ((this.failure?.error as ApiError | undefined)?.code === "not-found") await this.#forgetDeleted();
    const { files, options } = this;
    // A gateway's own refusal of a large body reaches a page as a broken connection.
    if (sum(files ?? [], ({ size }) => size) > LIMITS.bodyBytes)
      throw new ApiError(413, "The files are too large.", "too-large");
    if (files && (!this.preview || this.#previewedAs !== options.encoding)) {
      this.preview = await this.#previewOf(files, options.encoding);
      this.#previewedAs = options.encoding;
    }
    const sheet = await this.#send(options);
    if (this.options === options) this.#mustRead = false;
    if (sheet) await this.#show(sheet);
  }

  #send(options: SheetOptions): Promise<AnalysedSheet> | undefined {
    const { files, saved } = this;
    const client = this.#host.client();
    if (files && this.#mustRead) return client.uploadSheet(this.#cohort, files, { ...options, replaces: saved?.id });
    if (!saved) return undefined;
    const settings: SheetSettings = Object.fromEntries(SETTINGS.map((setting) => [setting, options[setting]]));
    if (!this.isOnline || !this.#mustRead) return client.reviseSheet(this.#cohort, saved.id, settings);
    const { blanks, attempt } = options;
    return client.analyseAttempts(this.#cohort, { ...settings, blanks, attempt, name: saved.name, replaces: saved.id });
  }

  async #show(sheet: AnalysedSheet): Promise<void> {
    this.saved = sheet;
    const listed = this.sheets ?? (await this.#host.client().listSheets(this.#cohort));
    const others = listed.filter(({ id }) => id !== sheet.id);
    this.sheets = [...others, sheet].sort((a, b) => a.uploadedAt.localeCompare(b.uploadedAt));
    this.#host.onShown(sheet);
  }

  /** Undefined for files that cannot be opened. Their upload then says why. */
  #previewOf(files: File[], encoding?: string): Promise<SheetPreview | undefined> {
    return this.#host
      .client()
      .previewSheet(this.#cohort, files, { encoding })
      .catch((error) => (error.reason ? undefined : Promise.reject(error)));
  }

  #run(task: () => Promise<void>, retry = (): unknown => this.#run(task)): Promise<void> {
    this.#waiting++;
    this.#host.onChange();
    this.#queue = this.#queue.then(async () => {
      try {
        await task();
        this.failure = undefined;
      } catch (error) {
        this.failure = { error, retry };
      }
      this.#waiting--;
      this.#host.onChange();
    });
    return this.#queue;
  }
}

/** What would have the sheet read and analysed as it was. */
function optionsOf({ settings, reading = {}, layout }: AnalysedSheet): SheetOptions {
  const { fingerprint, fromAttempts, hasLayout, hasBank, ...rules } = reading;
  return { ...settings, ...rules, layout: hasLayout && layout, keepBank: hasBank };
}
