import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export const chromiumPath = () =>
  process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();

export const launchChromium = (args = []) =>
  chromium.launch({ executablePath: chromiumPath(), args: ["--disable-quic", ...args] });
