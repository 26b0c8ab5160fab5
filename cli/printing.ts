/** Results go to standard output or a file; notes and progress go to standard error. */
import type { OnProgress } from "../core/progress.ts";

export function note(...lines: string[]): void {
  for (const line of lines) process.stderr.write(`${printable(line)}\n`);
}

/** Users' text must not reach a terminal as control codes. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\ufffd");
}

/** Aligned columns: the first to the left, the rest to the right. */
export function formatTable(rows: string[][]): string {
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0));
  const align = (cell: string, column: number): string =>
    column ? cell.padStart(widths[column]) : cell.padEnd(widths[0]);
  return printable(rows.map((row) => row.map(align).join("  ").trimEnd()).join("\n"));
}

/** Runs `work` under a progress bar on a terminal, or a line for each stage elsewhere. */
export async function withProgress<T>(work: (onProgress: OnProgress) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) {
    const seen = new Set<string>();
    return work((stage) => {
      if (!seen.has(stage)) note(`${stage}…`);
      seen.add(stage);
    });
  }
  const { SingleBar, Presets } = (await import("cli-progress")).default;
  const format = "{bar} {percentage}% {stage} ({duration_formatted})";
  const bar = new SingleBar({ format, barsize: 30, clearOnComplete: true }, Presets.shades_classic);
  try {
    return await work((stage, done, total) => {
      if (!bar.isActive) bar.start(total, done, { stage });
      bar.setTotal(total);
      bar.update(done, { stage });
    });
  } finally {
    bar.stop();
  }
}
