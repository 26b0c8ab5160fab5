/** Something that an element reads from the API beside the class, and reads again when the class says that it has changed. */
import type { ReactiveControllerHost } from "lit";

/** In a busy class something changes at every poll. */
const REST_MS = 3000;
const LATE_AFTER_MS = 7000;

export class Reading<T> {
  value?: T;
  error?: unknown;
  isLate = false;
  readonly #host: ReactiveControllerHost;
  #subject: unknown[] = [];
  #version?: unknown;
  /** The read that is under way, or resting. */
  #turn?: symbol;

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
  }

  /** Call it at every update. A new `subject` drops what is held; a new `version` keeps it until the answer comes. */
  follow(subject: unknown[], version: unknown, read: () => Promise<T>): void {
    if (subject.some((part, place) => part !== this.#subject[place])) {
      this.#subject = subject;
      this.value = undefined;
      this.#forget();
    }
    if (this.#turn || version === this.#version) return;
    this.#version = version;
    const turn = Symbol();
    this.#turn = turn;
    const apply = (change: () => unknown): void => {
      if (this.#turn !== turn) return;
      change();
      this.#host.requestUpdate();
    };
    const late = setTimeout(() => apply(() => Object.assign(this, { isLate: true })), LATE_AFTER_MS);
    const settle = (outcome: { value?: T; error: unknown }): void => {
      clearTimeout(late);
      apply(() => Object.assign(this, outcome, { isLate: false }));
      setTimeout(() => apply(() => (this.#turn = undefined)), REST_MS);
    };
    read().then(
      (value) => settle({ value, error: undefined }),
      (error) => settle({ error }),
    );
  }

  retry = (): void => {
    this.#forget();
    this.#host.requestUpdate();
  };

  #forget(): void {
    this.#turn = undefined;
    this.#version = undefined;
    this.error = undefined;
    this.isLate = false;
  }
}
