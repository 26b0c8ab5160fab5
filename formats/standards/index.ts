export { readStandards, type StandardsResult } from "./files.ts";
export { type ExportedStatement, toXapi, type XapiExportOptions } from "./xapi-export.ts";
