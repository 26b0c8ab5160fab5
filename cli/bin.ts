#!/usr/bin/env node
/** The installed command. It imports nothing of ours until Node is known to be new enough to parse it. */
import { createRequire } from "node:module";

const { engines } = createRequire(import.meta.url)("workings/package.json");
const oldest = Number(engines.node.replace(">=", ""));
if (Number.parseInt(process.versions.node, 10) < oldest) {
  console.error(`workings: this needs Node ${oldest} or later, and ${process.execPath} is ${process.version}.`);
  process.exitCode = 1;
} else {
  await import("./main.ts");
}
