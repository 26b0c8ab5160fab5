import { fillPath } from "../../../protocol/routes.ts";

/** Values for path and query parameters, by name. */
export const parametersFor = (attempt, cohort) => ({
  attempt,
  cohort,
  sheet: "0".repeat(24),
  model: "0".repeat(32),
  part: "0",
  table: "logs",
  job: "01900000-0000-7000-8000-000000000000",
  platform: "lms",
  tenant: "north",
  test: "mock",
  statementId: "01900000-0000-4000-8000-000000000000",
});

export function urlOf(route, parameters) {
  const query = new URLSearchParams({ test: parameters.test, statementId: parameters.statementId, item: "Q1" });
  if (route.path.startsWith("/v1/bank")) query.set("bank", "maths");
  return `${fillPath(route.path, parameters)}?${query}`;
}

const event = { item: "Q1", action: "choose:B", itemType: "choice", time: 5 };
const names = { test: "mock", student: "0042", attempt: "1" };
const values = { marks: { Q1: 1 }, covariates: { age: 15 }, timeAllowance: 1.25 };
const sitting = {
  items: ["Q1", "Q2"],
  timeLimit: 30,
  adaptive: { maxExposure: 0.3, topics: { Algebra: 1 }, exclude: ["Q2"], prior: { mean: 0, sd: 1 }, maxItems: 5 },
};
const items = [{ item: "Q1", max: 1, topic: "Algebra", key: "B", options: 4, version: "2", retired: false }];
const statement = {
  id: "01900000-0000-4000-8000-000000000000",
  actor: { account: { homePage: "https://lms.example.org", name: "0042" } },
  verb: { id: "http://adlnet.gov/expapi/verbs/answered" },
  object: { id: "https://lms.example.org/Q1", definition: { interactionType: "choice" } },
  result: { response: "B", duration: "PT20S", score: { raw: 1, min: 0, max: 2 } },
  context: { contextActivities: { parent: [{ id: "https://lms.example.org/mock" }] } },
  timestamp: "2026-01-05T10:00:00Z",
};
const caliperEvent = {
  id: "urn:uuid:01900000-0000-4000-8000-000000000001",
  type: "AssessmentItemEvent",
  action: "Completed",
  actor: { id: "https://lms.example.org/users/0042", type: "Person" },
  object: { id: "https://lms.example.org/Q1", type: "AssessmentItem", isPartOf: "https://lms.example.org/mock" },
  eventTime: "2026-01-05T10:00:00Z",
};

/** A well-formed body for every route that takes JSON. */
export const BODIES = {
  startAttempt: {
    ...names,
    cohort: "11A",
    timeAllowance: 1.25,
    ...sitting,
    versions: { Q1: "2" },
    grants: ["estimates"],
    tokenSeconds: 60,
  },
  appendEvents: { stream: "page-1", sentAt: 1.8e12, events: [{ seq: 0, ...event }] },
  updateAttempt: {
    ...values,
    ability: 0.5,
    efficient: false,
    inefficiency: "tooSlow",
    group: "A",
    choices: { Q1: "B" },
  },
  score: { ...names, ...values, events: [event, { ...event, time: 9 }], minutes: 10 },
  openCohort: { test: "mock", cohort: "11A", grants: ["jobs"], tokenSeconds: 60 },
  analyseAttempts: { name: "Online", boundaries: "A=50%", attempt: "best", blanks: "zero" },
  reviseSheet: { title: "March", boundaries: "A=50%", questionMap: { Q1: "a" }, earlierStudents: { "0042": "42" } },
  publishModel: { test: "mock", model: "1".repeat(32), parts: 1 },
  rollBackModel: { test: "mock", from: "0".repeat(32) },
  withdrawModel: { bank: "maths", model: "0".repeat(32) },
  rescore: { test: "mock" },
  checkModel: { test: "mock", since: "2026-01-05T10:00:00Z" },
  clearItem: { test: "mock", item: "Q1" },
  putBank: { bank: "maths", items },
  updateItems: { bank: "maths", items },
  putTest: { test: "autumn", bank: "maths", ...sitting },
  readHistory: { student: "0042" },
  eraseStudent: { student: "left" },
  createJob: { test: "mock", logs: ["logs.csv"], format: "csv", reading: { columns: { student: ["id"] } } },
  postStatements: [statement],
  putStatement: statement,
  postCaliper: {
    sensor: "https://lms.example.org/sensor",
    sendTime: "2026-01-05T10:00:00Z",
    dataVersion: "http://purl.imsglobal.org/ctx/caliper/v1p2",
    data: [caliperEvent],
  },
  registerPlatform: {
    name: "lms",
    issuer: "https://lms.example.org",
    clientId: "workings",
    deploymentIds: ["1"],
    authorizationUrl: "https://lms.example.org/authorize",
    keysUrl: "https://lms.example.org/keys",
    tests: ["mock"],
    playerUrl: "https://player.example.org/",
  },
};
