/** What counts as a typed answer. The player and its server both ask here. */

const ONE_NUMBER = /^(?:£|x\s*=)?\s*([+−-]?(?:\d+\.?\d*|\.\d+))\s*(?:°|degrees|cm)?$/i;

export const ONE_NUMBER_WANTED = "Give one number, such as 12 or 3.5.";

/** Undefined for anything but one number, with or without the label or unit that stands beside the box. */
export function readNumber(text: string): number | undefined {
  const digits = ONE_NUMBER.exec(text.trim())?.[1];
  return digits === undefined ? undefined : Number(digits.replace("−", "-"));
}
