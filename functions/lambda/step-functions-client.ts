/** Loaded only when a job starts. Naming the parts here lets the bundler leave out the rest of the client. */
export { ExecutionAlreadyExists, SFNClient, StartExecutionCommand } from "@aws-sdk/client-sfn";
