/** The elements' tags and events, for TypeScript: in the DOM, and in JSX where React's types are installed. */
import type { AnalysedSheet, Job } from "../sdk/client/index.ts";
import type { WorkingsBatch } from "./batch/index.ts";
import type { WorkingsExam } from "./exam/index.ts";
import type { WorkingsItem } from "./item/index.ts";
import type { WorkingsClass } from "./live/index.ts";
import type { LiveEvents } from "./live/live-element.ts";
import type { WorkingsStudent } from "./student/index.ts";
import type { Wording } from "./wording.ts";

/** The `detail` of each event, by its name. */
export interface DashboardEvents extends LiveEvents {
  "workings-exam-shown": { sheet: AnalysedSheet };
  "workings-batch-ended": { job: Job };
}

interface Tags {
  "workings-class": WorkingsClass;
  "workings-student": WorkingsStudent;
  "workings-item": WorkingsItem;
  "workings-exam": WorkingsExam;
  "workings-batch": WorkingsBatch;
}

type Events = { [Name in keyof DashboardEvents]: CustomEvent<DashboardEvents[Name]> };
type Listeners = { [Name in keyof Events as `on${Name}`]?: (event: Events[Name]) => void };
type Settings = "api" | "token" | "cohort" | "names" | "titles" | "student" | "attempt" | "item" | "test";

/** Written without React's own types, which a project need not have. */
type Props<Element> = Listeners &
  Partial<Pick<Element, keyof Element & (Settings | "id" | "className" | "lang" | "dir" | "slot")>> & {
    wording?: Wording;
    hidden?: boolean;
    style?: object;
    key?: string | number;
    ref?: { current: Element | null } | ((element: Element | null) => void);
  };

type JsxTags = { [Tag in keyof Tags]: Props<Tags[Tag]> };

declare global {
  interface HTMLElementTagNameMap extends Tags {}
  interface GlobalEventHandlersEventMap extends Events {}
}

declare module "react" {
  namespace JSX {
    interface IntrinsicElements extends JsxTags {}
  }
}
