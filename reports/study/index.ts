export { studyReport } from "./report.ts";
