/** `workings/dashboard`: custom elements for teachers. Importing it defines them all. */
export type { Labels } from "./base/element.ts";
export { WorkingsBatch } from "./batch/index.ts";
export { WorkingsExam } from "./exam/index.ts";
export { WorkingsItem } from "./item/index.ts";
export { WorkingsClass } from "./live/index.ts";
export { WorkingsStudent } from "./student/index.ts";
export type { DashboardEvents } from "./tags.ts";
export type { Wording } from "./wording.ts";
