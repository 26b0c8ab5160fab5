/** Which exam is open, among a class's, and the steps by which it is added, replaced, changed and deleted. */
import { greatest } from "d3-array";
import type { AnalysedSheet, SheetOptions, SheetPreview, SheetSummary } from "../../protocol/cohorts.ts";
import type { ApiError, Client } from "../../sdk/client/index.ts";
import { CallQueue, type Failure } from "./call-queue.ts";
import { carriedOver } from "./carry-over.ts";
import { ChosenFiles, checkSize, namedAs } from "./chosen-files.ts";
import { ExamDraft, optionsOf } from "./draft.ts";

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

  readonly #cohort: string;
  readonly #host: SessionHost;
  readonly #calls: CallQueue;
  #draft = new ExamDraft();
  #chosen?: ChosenFiles;
  #savedFrom?: ChosenFiles;

  constructor(cohort: string, host: SessionHost) {
    this.#cohort = cohort;
    this.#host = host;
    this.#calls = new CallQueue(host.onChange, (failure) => this.#closeIfForbidden(failure));
  }

  get options(): SheetOptions {
    return this.#draft.options;
  }

  get canUndo(): boolean {
    return this.#draft.canUndo;
  }

  get files(): File[] | undefined {
    return this.#chosen?.files;
  }

  get preview(): SheetPreview | undefined {
    return this.#chosen?.preview;
  }

  get failure(): Failure | undefined {
    return this.#calls.failure;
  }

  get isBusy(): boolean {
    return this.#calls.isBusy;
  }

  get isOnline(): boolean {
    return this.saved?.reading?.fromAttempts === true;
  }

  /** Not so while other files are refused. The saved exam's addresses then mean nothing in the sheet that is shown. */
  get areFilesSaved(): boolean {
    return this.#chosen === this.#savedFrom;
  }

  /** Opens that sheet if it is still there, and otherwise the one that was last worked on. */
  open(id?: string): Promise<void> {
    return this.#calls.run(() => this.#open(id));
  }

  /** A new exam, from its files. */
  add(files: File[]): Promise<void> {
    const start = (): Promise<void> => {
      this.#reset({}, this.#choose(files));
      return this.#save();
    };
    return this.#calls.run(start, () => this.change({}));
  }

  addOnline(name: string): Promise<void> {
    return this.#calls.run(async () => {
      const sheet = await this.#host.client().analyseAttempts(this.#cohort, { name });
      this.#reset(optionsOf(sheet));
      await this.#show(sheet);
    });
  }

  /** Takes the marks of the online test as they are now. */
  refresh(): Promise<void> {
    this.#draft.mustRead = true;
    return this.#calls.run(() => this.#save());
  }

  /** Other files for this exam. Its settings stay, and as much of its layout as still fits. */
  replaceFiles(files: File[]): Promise<void> {
    return this.#calls.run(async () => {
      const chosen = this.#choose(files);
      // A file that is not UTF-8 was most likely saved as the last one was.
      const encoding = (await chosen.previewAs()) ? undefined : this.options.encoding;
      const preview = encoding ? await chosen.previewAs(encoding) : chosen.preview;
      this.#reset({ ...carriedOver(this.options, preview), encoding }, chosen, this.saved);
      await this.#save();
    });
  }

  /** Takes back the files that the exam was read from, if these are they. Undefined where that could not be found out. */
  resume(files: File[], retry: () => unknown): Promise<{ isSame: boolean; preview?: SheetPreview } | undefined> {
    return this.#calls.run(async () => {
      const { saved } = this;
      const chosen = this.#choose(namedAs(files, saved?.name));
      const preview = await chosen.previewAs(saved?.reading?.encoding);
      const isSame = preview !== undefined && preview.fingerprint === saved?.reading?.fingerprint;
      if (saved && isSame) this.#restore(saved, chosen);
      // Whatever was refused is given up with its notice.
      else if (saved && !this.areFilesSaved) this.#restore(saved);
      else if (saved && this.failure) this.#restore(saved, this.#chosen);
      return { isSame, preview };
    }, retry);
  }

  change(changes: SheetOptions): Promise<void> {
    this.#draft.change(changes);
    return this.#saveInTurn();
  }

  undo(): Promise<void> {
    this.#draft.undo();
    return this.#saveInTurn();
  }

  /** For a new token, which may not be this class's. */
  checkAccess(): unknown {
    return this.failure ? this.failure.retry() : this.#calls.run(() => this.#list());
  }

  dismissFailure(): Promise<void> {
    return this.#calls.run(async () => {});
  }

  /** Keeps other files, or some of this exam's tabs, as an exam of their own, and compares this one with it. */
  addEarlier(files: File[], reading: SheetOptions = {}, changes: SheetOptions = {}): Promise<void> {
    return this.#calls.run(async () => {
      checkSize(files);
      const upload = this.#host.client().uploadSheet(this.#cohort, files, reading);
      const { id } = await upload.catch(async (error) => {
        // It is corrected as any other exam is, and can then be chosen.
        if (error.reason && files !== this.files) {
          this.#reset(reading, this.#choose(files));
          await this.#chosen?.previewAs();
        }
        throw error;
      });
      await this.#list();
      this.change({ ...changes, earlier: id, earlierStudents: undefined });
    });
  }

  readEarlier(): Promise<AnalysedSheet | undefined> {
    return this.#calls.run(() => this.#host.client().readSheet(this.#cohort, this.options.earlier ?? ""));
  }

  delete(id: string): Promise<void> {
    return this.#calls.run(async () => {
      await this.#host.client().deleteSheet(this.#cohort, id);
      await this.#open();
    });
  }

  #choose(files: File[]): ChosenFiles {
    return new ChosenFiles(files, (own, encoding) => this.#host.client().previewSheet(this.#cohort, own, { encoding }));
  }

  async #list(): Promise<SheetSummary[]> {
    this.sheets = await this.#host.client().listSheets(this.#cohort);
    return this.sheets;
  }

  async #open(wanted?: string): Promise<void> {
    const sheets = await this.#list();
    const latest = greatest(sheets, ({ uploadedAt, revisedAt = uploadedAt }) => revisedAt);
    const id = (sheets.find((sheet) => sheet.id === wanted) ?? latest)?.id;
    if (!id) return this.#reset({});
    const sheet = await this.#host.client().readSheet(this.#cohort, id);
    this.#restore(sheet);
    this.#host.onShown(sheet);
  }

  #restore(sheet: AnalysedSheet, chosen?: ChosenFiles): void {
    const options = optionsOf(sheet);
    this.#reset({ ...options, earlier: this.sheets?.find(({ id }) => id === options.earlier)?.id }, chosen, sheet);
    this.#draft.mustRead = false;
    this.#savedFrom = chosen;
  }

  #reset(options: SheetOptions, chosen?: ChosenFiles, saved?: AnalysedSheet): void {
    this.#draft = new ExamDraft(options, chosen !== undefined);
    this.#chosen = chosen;
    this.#savedFrom = undefined;
    this.saved = saved;
  }

  /** Someone else may have deleted this exam, or the one that it is compared with. */
  async #forgetDeleted(): Promise<void> {
    const sheets = await this.#list();
    const isListed = (id?: string): boolean => sheets.some((sheet) => sheet.id === id);
    if (!isListed(this.options.earlier)) this.#draft.options = { ...this.options, earlier: undefined };
    if (isListed(this.saved?.id)) return;
    if (this.#chosen) this.#reset(this.options, this.#chosen);
    else await this.#open();
  }

  #saveInTurn(): Promise<void> {
    const { options } = this;
    // A later change, or another exam, has made this one needless.
    return this.#calls.run(async () => (this.options === options ? this.#save() : undefined));
  }

  async #save(): Promise<void> {
    if ((this.failure?.error as ApiError | undefined)?.code === "not-found") await this.#forgetDeleted();
    await this.#chosen?.previewAs(this.options.encoding);
    const sheet = await this.#draft.save(this.#host.client(), this.#cohort, this.files, this.saved);
    this.#savedFrom = this.#chosen;
    if (sheet) await this.#show(sheet);
  }

  async #show(sheet: AnalysedSheet): Promise<void> {
    this.saved = sheet;
    const others = (this.sheets ?? (await this.#list())).filter(({ id }) => id !== sheet.id);
    this.sheets = [...others, sheet].sort((a, b) => a.uploadedAt.localeCompare(b.uploadedAt));
    this.#host.onShown(sheet);
  }

  /** Nothing of a class stays on screen for someone who may not see it. */
  #closeIfForbidden(failure: Failure): Failure {
    if ((failure.error as ApiError).code !== "forbidden") return failure;
    this.#reset({});
    this.sheets = undefined;
    return { ...failure, retry: () => this.open() };
  }
}
