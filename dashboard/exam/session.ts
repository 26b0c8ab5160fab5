/**
 * The exam that is open, and the calls that change it. The server keeps marks and not files, so the files stay here, and
 * go with each correction. Calls take turns, so that a correction never overtakes the one before it.
 */
import { greatest, sum } from "d3-array";
import type { AnalysedSheet, SheetOptions, SheetPreview, SheetSettings, SheetSummary } from "../../protocol/cohorts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { ApiError, type Client } from "../../sdk/client/index.ts";
import { carriedOver } from "./carry-over.ts";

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
  #savedFiles?: File[];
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

  /** Not so while other files are refused. The saved exam's addresses then mean nothing in the sheet that is shown. */
  get areFilesSaved(): boolean {
    return this.files === this.#savedFiles;
  }

  get canUndo(): boolean {
    return this.#earlierOptions.length > 0;
  }

  /** Opens that sheet if it is still there, and otherwise the one that was last worked on. */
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

  /** Other files for this exam. Its settings stay, and as much of its layout as still fits. */
  replaceFiles(files: File[]): Promise<void> {
    return this.#run(async () => {
      // A file that is not UTF-8 was most likely saved as the last one was.
      const plain = await this.#previewOf(files);
      const encoding = plain ? undefined : this.options.encoding;
      const preview = encoding ? await this.#previewOf(files, encoding) : plain;
      const { saved } = this;
      this.#reset({ ...carriedOver(this.options, preview), encoding }, files);
      Object.assign(this, { saved, preview });
      this.#previewedAs = encoding;
      await this.#save();
    });
  }

  /** Takes back the files that the exam was read from, if these are they. Undefined where that could not be found out. */
  async resume(chosen: File[], retry: () => unknown): Promise<{ isSame: boolean; preview?: SheetPreview } | undefined> {
    let found: { isSame: boolean; preview?: SheetPreview } | undefined;
    await this.#run(async () => {
      const { saved } = this;
      const files = namedAs(chosen, saved?.name);
      const encoding = saved?.reading?.encoding;
      const preview = await this.#previewOf(files, encoding);
      found = { isSame: preview !== undefined && preview.fingerprint === saved?.reading?.fingerprint, preview };
      if (!saved) return;
      if (found.isSame) return this.#restore(saved, files, preview);
      // Whatever was refused is given up with its notice.
      if (!this.areFilesSaved) this.#restore(saved);
      else if (this.failure) this.#restore(saved, this.files, this.preview);
    }, retry);
    return found;
  }

  change(changes: SheetOptions): Promise<void> {
    if (Object.keys(changes).length > 0) this.#earlierOptions.push(this.options);
    return this.#apply({ ...this.options, ...changes });
  }

  /** For a new token, which may not be this class's. */
  checkAccess(): unknown {
    if (this.failure) return this.failure.retry();
    return this.#run(async () => {
      this.sheets = await this.#host.client().listSheets(this.#cohort);
    });
  }

  dismissFailure(): Promise<void> {
    return this.#run(async () => {});
  }

  undo(): Promise<void> {
    return this.#apply(this.#earlierOptions.pop() ?? this.options);
  }

  /** Keeps other files, or some of this exam's tabs, as an exam of their own, and compares this one with it. */
  addEarlier(files: File[], reading: SheetOptions = {}, changes: SheetOptions = {}): Promise<void> {
    return this.#run(async () => {
      checkSize(files);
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
    const keys = Object.keys({ ...this.options, ...options }) as (keyof SheetOptions)[];
    this.#mustRead ||= keys.some((key) => options[key] !== this.options[key] && !SETTINGS.some((one) => one === key));
    this.options = options;
    // A later change, or another exam, has made this one needless.
    return this.#run(async () => (this.options === options ? this.#save() : undefined));
  }

  async #open(wanted?: string): Promise<void> {
    const sheets = await this.#host.client().listSheets(this.#cohort);
    this.sheets = sheets;
    const latest = greatest(sheets, ({ uploadedAt, revisedAt = uploadedAt }) => revisedAt);
    const id = (sheets.find((sheet) => sheet.id === wanted) ?? latest)?.id;
    if (!id) return this.#reset({});
    const sheet = await this.#host.client().readSheet(this.#cohort, id);
    this.#restore(sheet);
    this.#host.onShown(sheet);
  }

  #restore(sheet: AnalysedSheet, files?: File[], preview?: SheetPreview): void {
    const options = optionsOf(sheet);
    this.#reset({ ...options, earlier: this.sheets?.find(({ id }) => id === options.earlier)?.id });
    Object.assign(this, { saved: sheet, files, preview });
    this.#savedFiles = files;
    this.#previewedAs = options.encoding;
  }

  #reset(options: SheetOptions, files?: File[]): void {
    Object.assign(this, { options, files, saved: undefined, preview: undefined });
    this.#earlierOptions = [];
    this.#savedFiles = undefined;
    this.#previewedAs = undefined;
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
    if (files && (!this.preview || this.#previewedAs !== options.encoding)) {
      this.preview = await this.#previewOf(files, options.encoding);
      this.#previewedAs = options.encoding;
    }
    const sheet = await this.#send(options);
    if (this.options === options) {
      // The reader fits another file's layout to this one. The next correction must be made to what it used.
      if (this.#mustRead && options.layout) this.options = { ...options, layout: sheet?.layout ?? options.layout };
      this.#mustRead = false;
    }
    this.#savedFiles = files;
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
  async #previewOf(files: File[], encoding?: string): Promise<SheetPreview | undefined> {
    checkSize(files);
    return this.#host
      .client()
      .previewSheet(this.#cohort, files, { encoding })
      .catch((error) => (error.reason ? undefined : Promise.reject(error)));
  }

  /** Nothing of a class stays on screen for someone who may not see it. */
  #close(error: unknown): void {
    this.#reset({});
    this.sheets = undefined;
    this.failure = { error, retry: () => this.open() };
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
        if ((error as ApiError).code === "forbidden") this.#close(error);
      }
      this.#waiting--;
      this.#host.onChange();
    });
    return this.#queue;
  }
}

/** A gateway's own refusal of a large body reaches a page as a broken connection. */
function checkSize(files: File[]): void {
  if (sum(files, ({ size }) => size) > LIMITS.bodyBytes)
    throw new ApiError(413, "The files are too large.", "too-large");
}

/** A second download of a file has another name, and the corrections' addresses have the first one in them. */
function namedAs(files: File[], joined = ""): File[] {
  const names = files.length === 1 ? [joined] : joined.split(", ");
  return names.length === files.length ? files.map((file, index) => new File([file], names[index])) : files;
}

/** What would have the sheet read and analysed as it was. */
function optionsOf({ settings, reading = {}, layout }: AnalysedSheet): SheetOptions {
  const { fingerprint, fromAttempts, hasLayout, hasBank, ...rules } = reading;
  return { ...settings, ...rules, layout: hasLayout && layout, keepBank: hasBank };
}
