export * from "../batch/index.ts";
export { folderStore } from "../store/folder.ts";
export type { ByteRange, ObjectInfo, ObjectStore, StoredObject } from "../store/object-store.ts";
export { s3Store } from "../store/s3.ts";
export { type AppOptions, createApp, type LogEntry } from "./app.ts";
export { runDueChecks } from "./checks/triggers.ts";
export * from "./jobs/index.ts";
export { applyRetention } from "./retention.ts";
export { type ApiKey, readSettings, type Settings } from "./settings.ts";
