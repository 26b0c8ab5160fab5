import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { peerPredictions, runPeer } from "../../bench/run-peer.ts";

test("predictions go by student, and are kept until the data changes; a timed peer always runs", () => {
  const root = mkdtempSync(join(tmpdir(), "workings-peer-"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true });
  });
  const data = join(root, "data");
  const interpreter = join(root, "python");
  const peerSays = (chance: number) =>
    writeFileSync(interpreter, `#!/bin/sh\nprintf 'student,item,trees\\nA,,${chance}\\nB,,0.5\\n'`, { mode: 0o755 });
  const predictions = () => peerPredictions([{ student: "B" }, { student: "A" }, { student: "C" }], "logs.py", data);
  mkdirSync(data);
  writeFileSync(join(data, "folds.csv"), "student,fold\nA,0\nB,1\n");
  vi.stubEnv("PYTHON", interpreter);
  vi.stubEnv("PEER_PREDICTIONS", join(root, "kept"));

  peerSays(0.1);
  expect(predictions()).toEqual({ trees: [0.5, 0.1, Number.NaN] });
  peerSays(0.9);
  expect(predictions().trees[1]).toBe(0.1);
  expect(runPeer("logs.py", data)[0].trees).toBe("0.9");
  writeFileSync(join(data, "folds.csv"), "student,fold\nA,1\nB,0\n");
  expect(predictions().trees[1]).toBe(0.9);
});
