/** Prints what a model card says of pacing whose label was derived. */
import { wordMessage } from "../core/messages/index.ts";
import type { PacingCard, PacingSource } from "../core/pace/model.ts";
import { counted, decimal, percent } from "../core/text.ts";
import { formatTable } from "./printing.ts";

export const derivedPacingNote = (from: PacingSource): string =>
  wordMessage({ code: "pacing-derived", values: { from } });

export function formatPacingCard({ derivedFrom, attempts, rates, heldOut }: PacingCard): string {
  const table = formatTable([
    [`Pacing (${counted(attempts, "attempt")})`, "AUC", "log loss", "calibration error"],
    ["  Workings", decimal(heldOut.auc, 4), decimal(heldOut.logLoss, 4), decimal(heldOut.calibrationError, 3)],
    ["  flat baseline", decimal(0.5, 4), decimal(heldOut.flatLogLoss, 4)],
  ]);
  const [efficient, tooFast, tooSlow] = rates.map((rate) => percent(rate));
  return `${table}\n${derivedPacingNote(derivedFrom)}\n${efficient} were efficient, ${tooFast} too fast and ${tooSlow} too slow.`;
}
