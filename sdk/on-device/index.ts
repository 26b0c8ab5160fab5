export { loadOnDeviceScorer, type OnDeviceOptions, type OnDeviceScorer } from "./scorer.ts";
