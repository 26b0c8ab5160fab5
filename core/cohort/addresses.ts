/** A spreadsheet's name for the column at an index from 0: A, …, Z, AA. */
export function columnLetters(column: number): string {
  const last = String.fromCharCode(65 + (column % 26));
  return column < 26 ? last : columnLetters(Math.floor(column / 26) - 1) + last;
}

/** The inverse of `columnLetters`. */
export function columnIndex(letters: string): number {
  let column = 0;
  for (let at = 0; at < letters.length; at++) column = column * 26 + letters.charCodeAt(at) - 64;
  return column - 1;
}

/** `'Paper 2'!H26` is column H and row 26, after the prefix `'Paper 2'!`. Undefined for any other text. */
export function parseAddress(address: string): { prefix: string; column: number; row: number } | undefined {
  const [, prefix = "", letters, row] = /^('.*'!)?([A-Z]{1,3})([1-9]\d*)$/s.exec(address) ?? [];
  return letters ? { prefix, column: columnIndex(letters), row: Number(row) } : undefined;
}
