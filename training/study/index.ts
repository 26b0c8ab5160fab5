export { runStudy, type StudyOptions } from "./study.ts";
