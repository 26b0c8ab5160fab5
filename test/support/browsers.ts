/** Stock Chromium and Firefox behind one driver. Playwright drives only its own build of Firefox. */
import { execFileSync } from "node:child_process";
import puppeteer from "puppeteer-core";
import { chromiumPath } from "./chromium.ts";

const firefoxPath = () =>
  process.env.FIREFOX ??
  execFileSync("sh", ["-c", "command -v firefox-esr || command -v firefox"], { encoding: "utf8" }).trim();

export const BROWSERS = {
  Chromium: (options) =>
    puppeteer.launch({ ...options, executablePath: chromiumPath(), args: ["--no-sandbox", "--disable-quic"] }),
  Firefox: (options) => puppeteer.launch({ ...options, browser: "firefox", executablePath: firefoxPath() }),
};
