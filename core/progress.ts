/** Called as long work advances. */
export type OnProgress = (stage: string, done: number, total: number) => void;
