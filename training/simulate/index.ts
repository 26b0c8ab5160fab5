export type { ItemEdit } from "./edits.ts";
export type { AnswerSpec, ItemSpec, SimulatedItem, SimulatedTool } from "./items.ts";
export {
  type SimulatedSitting,
  type SimulatedStudent,
  type SimulatedTest,
  type SimulateOptions,
  type Simulation,
  type StudentTruth,
  simulate,
  simulateTest,
  type TestOptions,
} from "./simulate.ts";
export type { SimulatedStrategy } from "./student.ts";
export { marksSheetRows } from "./tables.ts";
