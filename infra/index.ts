export type { GpuOptions } from "./gpu.ts";
export { WorkingsStack } from "./stack.ts";
export { Workings, type WorkingsProps } from "./workings.ts";
