import type { ObjectStore } from "./store/object-store.ts";

/** What every route's handler is given to work with. */
export interface Services {
  store: ObjectStore;
  /** Signs tokens. */
  secret: string;
}
