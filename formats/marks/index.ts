export { type MarksOptions, readMarks } from "./read.ts";
