/** `workings/formats`: log tables, marks sheets, xAPI, Caliper and QTI, to and from attempts. */
export * from "./logs/index.ts";
export * from "./marks/index.ts";
export * from "./standards/index.ts";
export * from "./table/index.ts";
