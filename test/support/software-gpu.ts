import { existsSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { chromiumPath } from "./chromium.ts";

/**
 * The environment in which a new process finds Chromium's software Vulkan, so that WebGPU runs with no GPU. Only the
 * loader is linked into `folder`, because Chromium's other libraries must not stand in for the system's.
 */
export function softwareGpu(folder) {
  const driver = "vk_swiftshader_icd.json";
  const home = [dirname(realpathSync(chromiumPath())), "/usr/lib/chromium"].find((at) => existsSync(join(at, driver)));
  if (!home) throw new Error(`Chromium's ${driver} was not found. Set CHROMIUM to the browser's own executable.`);
  mkdirSync(folder);
  symlinkSync(join(home, "libvulkan.so.1"), join(folder, "libvulkan.so.1"));
  return { LD_LIBRARY_PATH: folder, VK_ICD_FILENAMES: join(home, driver) };
}
