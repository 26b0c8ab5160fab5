export type { JobRun, JobRunner } from "./runner.ts";
export { type StoreAddress, type ThreadRunner, threadRunner } from "./thread-runner.ts";
