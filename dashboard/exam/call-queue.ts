/** Calls take turns, so that a correction never overtakes the one before it. */

export interface Failure {
  error: unknown;
  retry: () => void;
}

export class CallQueue {
  /** Of the last call that ended, if it failed. */
  failure?: Failure;

  readonly #onChange: () => void;
  readonly #onFailure: (failure: Failure) => Failure;
  #waiting = 0;
  #last: Promise<void> = Promise.resolve();

  /** @param onFailure Gives the failure to keep, which may have another way to try again. */
  constructor(onChange: () => void, onFailure: (failure: Failure) => Failure) {
    this.#onChange = onChange;
    this.#onFailure = onFailure;
  }

  get isBusy(): boolean {
    return this.#waiting > 0;
  }

  /** Gives the task's result, or undefined where it failed. It never rejects. */
  run<T>(task: () => Promise<T>, retry = (): unknown => this.run(task)): Promise<T | undefined> {
    this.#waiting++;
    this.#onChange();
    const turn = this.#last.then(async () => {
      try {
        const result = await task();
        this.failure = undefined;
        return result;
      } catch (error) {
        this.failure = this.#onFailure({ error, retry });
        return undefined;
      } finally {
        this.#waiting--;
        this.#onChange();
      }
    });
    this.#last = turn.then(() => {});
    return turn;
  }
}
