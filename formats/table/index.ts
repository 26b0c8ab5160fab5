export type { FileInput, Source, TextOptions } from "./source.ts";
export { type Cell, csvLine, csvText } from "./write.ts";
