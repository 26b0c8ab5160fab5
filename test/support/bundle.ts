import { simulate } from "../../training/simulate/simulate.ts";
import { train } from "../../training/train.ts";

let trained: Promise<{ bundle; attempts; items; truth }> | undefined;

/** A bundle with every part, trained once for each test file on 150 simulated students and 4 items, and their data. */
export function smallBundle() {
  const { attempts, items, truth } = simulate({ students: 150, items: 4, seed: 1 });
  trained ??= train(attempts, { threads: 1 }).then((bundle) => ({ bundle, attempts, items, truth }));
  return trained;
}
