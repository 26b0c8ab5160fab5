/** The files of an exam. The server keeps marks and not files, so they stay in the page, and go with each correction. */
import { sum } from "d3-array";
import type { SheetPreview } from "../../protocol/cohorts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { ApiError } from "../../sdk/client/index.ts";

type Previewer = (files: File[], encoding?: string) => Promise<SheetPreview>;

export class ChosenFiles {
  readonly files: File[];
  /** Undefined for files that cannot be opened. Their upload then says why. */
  preview?: SheetPreview;

  readonly #fetchPreview: Previewer;
  #previewedAs?: string;

  constructor(files: File[], fetchPreview: Previewer) {
    this.files = files;
    this.#fetchPreview = fetchPreview;
  }

  async previewAs(encoding?: string): Promise<SheetPreview | undefined> {
    if (this.preview && this.#previewedAs === encoding) return this.preview;
    checkSize(this.files);
    this.preview = await this.#fetchPreview(this.files, encoding).catch((error) =>
      error.reason ? undefined : Promise.reject(error),
    );
    this.#previewedAs = encoding;
    return this.preview;
  }
}

/** A gateway's own refusal of a large body reaches a page as a broken connection. */
export function checkSize(files: File[]): void {
  if (sum(files, ({ size }) => size) > LIMITS.bodyBytes)
    throw new ApiError(413, "The files are too large.", "too-large");
}

/** A second download of a file has another name, and the corrections' addresses have the first one in them. */
export function namedAs(files: File[], joined = ""): File[] {
  const names = files.length === 1 ? [joined] : joined.split(", ");
  return names.length === files.length ? files.map((file, index) => new File([file], names[index])) : files;
}
