/** A fault in what the user gave us. Its message names the place and the cause, and is shown without a stack trace. */
export class InputError extends Error {
  override readonly name: string = "InputError";
}

export function isInputError(error: unknown): error is InputError {
  return error instanceof InputError;
}
