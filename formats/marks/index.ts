export type { BankItem } from "../../core/bank/item.ts";
export {
  type ColumnLayout,
  LayoutError,
  type MarksLayout,
  parseLayout,
  type SheetLayout,
  type TableLayout,
} from "../../core/cohort/layout.ts";
export { readBank } from "./bank.ts";
export { type MarksOptions, readMarks } from "./read.ts";
