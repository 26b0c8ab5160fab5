/**
 * The API's methods and paths, shared by the server and the client. Paths hold only ids that the server made. Users'
 * names for things travel in bodies and queries, where a slash is text, and students' only in bodies, which no proxy logs.
 */
export interface Endpoint {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** Parameters are written `{name}`. */
  path: string;
}

export const ROUTES = {
  health: { method: "GET", path: "/v1/health" },
  ready: { method: "GET", path: "/v1/ready" },
  openApi: { method: "GET", path: "/v1/openapi.json" },
  startAttempt: { method: "POST", path: "/v1/attempts" },
  readAttempt: { method: "GET", path: "/v1/attempts/{attempt}" },
  updateAttempt: { method: "PATCH", path: "/v1/attempts/{attempt}" },
  deleteAttempt: { method: "DELETE", path: "/v1/attempts/{attempt}" },
  appendEvents: { method: "POST", path: "/v1/attempts/{attempt}/events" },
  finishAttempt: { method: "POST", path: "/v1/attempts/{attempt}/finish" },
  readTimeline: { method: "GET", path: "/v1/attempts/{attempt}/timeline" },
  readAttemptHistory: { method: "GET", path: "/v1/attempts/{attempt}/history" },
  readEstimate: { method: "GET", path: "/v1/attempts/{attempt}/estimate" },
  downloadModel: { method: "GET", path: "/v1/attempts/{attempt}/model" },
  readScoringContext: { method: "GET", path: "/v1/attempts/{attempt}/context" },
  score: { method: "POST", path: "/v1/score" },
  readFeed: { method: "GET", path: "/v1/feed" },
  readHistory: { method: "POST", path: "/v1/history" },
  listBanks: { method: "GET", path: "/v1/banks" },
  readBank: { method: "GET", path: "/v1/bank" },
  putBank: { method: "PUT", path: "/v1/bank" },
  uploadBank: { method: "PUT", path: "/v1/bank/table" },
  updateItems: { method: "PATCH", path: "/v1/bank" },
  listTests: { method: "GET", path: "/v1/tests" },
  readTest: { method: "GET", path: "/v1/test" },
  putTest: { method: "PUT", path: "/v1/test" },
  listCohorts: { method: "GET", path: "/v1/cohorts" },
  openCohort: { method: "POST", path: "/v1/cohorts" },
  readCohort: { method: "GET", path: "/v1/cohorts/{cohort}" },
  readCohortItem: { method: "GET", path: "/v1/cohorts/{cohort}/item" },
  uploadSheet: { method: "POST", path: "/v1/cohorts/{cohort}/sheets" },
  previewSheet: { method: "POST", path: "/v1/cohorts/{cohort}/sheet-previews" },
  analyseAttempts: { method: "POST", path: "/v1/cohorts/{cohort}/attempt-sheets" },
  reviseSheet: { method: "PUT", path: "/v1/cohorts/{cohort}/sheets/{sheet}/settings" },
  listSheets: { method: "GET", path: "/v1/cohorts/{cohort}/sheets" },
  readSheet: { method: "GET", path: "/v1/cohorts/{cohort}/sheets/{sheet}" },
  readSheetReport: { method: "GET", path: "/v1/cohorts/{cohort}/sheets/{sheet}/report" },
  readSheetWorkbook: { method: "GET", path: "/v1/cohorts/{cohort}/sheets/{sheet}/workbook" },
  deleteSheet: { method: "DELETE", path: "/v1/cohorts/{cohort}/sheets/{sheet}" },
  uploadModelPart: { method: "PUT", path: "/v1/models/{model}/parts/{part}" },
  publishModel: { method: "POST", path: "/v1/models" },
  listModels: { method: "GET", path: "/v1/models" },
  rollBackModel: { method: "POST", path: "/v1/models/rollback" },
  withdrawModel: { method: "POST", path: "/v1/models/withdraw" },
  rescore: { method: "POST", path: "/v1/models/rescore" },
  readModel: { method: "GET", path: "/v1/models/{model}" },
  checkModel: { method: "POST", path: "/v1/checks" },
  readCheck: { method: "GET", path: "/v1/checks" },
  clearItem: { method: "POST", path: "/v1/checks/clear" },
  exportAttempts: { method: "GET", path: "/v1/attempts" },
  exportTable: { method: "GET", path: "/v1/exports/{table}" },
  eraseStudent: { method: "POST", path: "/v1/erasures" },
} as const satisfies Record<string, Endpoint>;

export function fillPath(path: string, parameters: Record<string, string> = {}): string {
  return path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(parameters[name]));
}
