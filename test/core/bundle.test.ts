import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createBundle, MANIFEST_FILE, readBundle } from "../../core/bundle.ts";
import { openBundle, saveBundle } from "../../runtime/bundle-folder.ts";
import { scratchFolder } from "../support/scratch.ts";

const scratch = scratchFolder();
const bundleOf = (byte) => createBundle({ card: { students: 1, attempts: 1 } }, { "items.onnx": Uint8Array.of(byte) });
const reopened = (bundle, changes) =>
  readBundle(async (name) => (name in changes ? changes[name] : bundle.files.get(name)));
const manifestOf = (manifest) => ({ [MANIFEST_FILE]: new TextEncoder().encode(JSON.stringify(manifest)) });

describe("a bundle", () => {
  test("is named by its content", async () => {
    expect((await bundleOf(1)).id).toBe((await bundleOf(1)).id);
    expect((await bundleOf(1)).id).not.toBe((await bundleOf(2)).id);
  });

  test("is refused when changed, incomplete, newer or something else", async () => {
    const bundle = await bundleOf(1);
    await expect(reopened(bundle, { "items.onnx": Uint8Array.of(2) })).rejects.toThrow("items.onnx has changed");
    await expect(reopened(bundle, { "items.onnx": undefined })).rejects.toThrow("items.onnx is missing");
    await expect(reopened(bundle, manifestOf({ ...bundle.manifest, version: 99 }))).rejects.toThrow("version 99");
    await expect(reopened(bundle, manifestOf(null))).rejects.toThrow("not a model bundle");
  });

  test("cannot name a file outside itself", async () => {
    const asked = [];
    const files = manifestOf({ ...(await bundleOf(1)).manifest, files: { "../secret.onnx": "" } });
    await expect(readBundle(async (name) => asked.push(name) && files[name])).rejects.toThrow("incomplete");
    expect(asked).toEqual([MANIFEST_FILE]);
  });
});

describe("saving", () => {
  test("replaces an earlier bundle and leaves nothing beside it", async () => {
    const [folder, second] = [scratch.path("models", "a"), await bundleOf(2)];
    await saveBundle(await bundleOf(1), folder);
    await saveBundle(second, folder);
    expect((await openBundle(folder)).id).toBe(second.id);
    expect(readdirSync(scratch.path("models"))).toEqual(["a"]);
  });

  test("never replaces the user's own files", async () => {
    mkdirSync(scratch.path("mine"));
    writeFileSync(scratch.path("mine", "logs.csv"), "student");
    await expect(saveBundle(await bundleOf(1), scratch.path("mine"))).rejects.toThrow("logs.csv");
    expect(readdirSync(scratch.path("mine"))).toEqual(["logs.csv"]);
  });
});
