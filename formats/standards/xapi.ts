/** Reads xAPI statements. docs/standards.md has the mapping as tables. */
import { hash, randomUUID } from "node:crypto";
import { v5 as uuidFromName } from "uuid";
import * as z from "zod";
import { ENTER, LEAVE } from "../../core/actions.ts";
import { InputError } from "../../core/errors.ts";
import { name } from "../../core/field-schemas.ts";
import { DATA_LIMITS } from "../../core/limits.ts";
import type { IgnoredReason } from "../../core/messages/files.ts";
import { stateMaximum } from "../logs/items.ts";
import { ANSWER, chooseActions, SKIP } from "./actions.ts";
import { ignore, type ParsedStatements, type StatementOwner } from "./parsed-statements.ts";
import type { Statement } from "./statement.ts";
import { validate } from "./values.ts";
import { EXTENSION, statementId, VERBS, type XapiStatement, xapiStatement } from "./xapi-schema.ts";
import { completesH5pTest, h5pContentOf, hidesResponse, mayBeH5pQuestion } from "./xapi-senders.ts";

// Profiles each mint their own IRI for the same verb or type, and agree on its last word.
const OPENS = /^(attempted|initialized|launched|start|started|experienced|viewed|resumed|entered|opened|presented)$/;
const CLOSES = /^(terminated|exited|suspended|completed|complete|left|closed|abandoned)$/;
const ANSWERS = /^(answered|responded)$/;
/** As actions these would hand the mark to the model that predicts it. */
const SCORING_VERBS = /passed|failed|scored|graded|mastered|satisfied|evaluated|reviewed|correct|wrong/;
const PASS_FAIL_VERBS = /^(passed|failed)$/;
const H5P_UNTYPED_VERBS = /^(attempted|interacted)$/;
const ITEM_TYPES = /^(cmi\.interaction|interaction|question|assessment-?item)$/;
const TEST_TYPES = /^(assessment|quiz|test|exam)$/;
const CHOICE_TYPES = /^(choice|true-false|likert)$/;

const lastWord = (iri = ""): string =>
  iri.slice(Math.max(...["/", "#", ":"].map((mark) => iri.lastIndexOf(mark))) + 1).toLowerCase();

const ownerNames = z.object({ test: name.optional(), attempt: name.optional(), cohort: name.optional() });

/**
 * Adds a batch of statements to `parsed` and returns their ids in order.
 *
 * @param receivedAt Stands for a missing timestamp, in seconds since 1970.
 */
export function readXapi(batch: readonly unknown[], parsed: ParsedStatements, receivedAt?: number): string[] {
  const statements = batch.map((value, index) => validate(xapiStatement, value, `statement ${index + 1}`));
  const ids = identify(statements);
  statements.forEach((xapi, index) => {
    const time = xapi.timestamp ?? xapi.stored ?? receivedAt;
    const reason = readStatement(
      xapi,
      batch[index],
      { id: ids[index], time, actions: [] },
      parsed,
      `statement ${index + 1}`,
    );
    if (reason) ignore(parsed, reason);
  });
  return ids;
}

export const nameUuid = (...parts: unknown[]): string => uuidFromName(JSON.stringify(parts), uuidFromName.URL);

/**
 * A statement sent with no id gets one from its content, so that resending it changes nothing. Without a timestamp
 * either, a repeat may well be the student doing the same again: only a whole batch can then be recognised.
 */
function identify(statements: XapiStatement[]): string[] {
  let batchHash: string | undefined;
  return statements.map((statement, index) => {
    if (statement.id) return statement.id;
    if (statement.timestamp !== undefined) return nameUuid(statement);
    batchHash ??= statements.length > 1 ? hash("sha256", JSON.stringify(statements)) : randomUUID();
    return nameUuid(batchHash, index);
  });
}

/** @param sent The statement as it came, for its sender's own fields. */
function readStatement(
  xapi: XapiStatement,
  sent: unknown,
  base: Statement,
  parsed: ParsedStatements,
  place: string,
): IgnoredReason | undefined {
  const { verb, object } = xapi;
  if (verb.id === `${VERBS}voided`) {
    if (object.objectType !== "StatementRef") throw new InputError(`${place}: only a StatementRef can be voided.`);
    parsed.voided.add(validate(statementId, object.id, `${place}, object.id`));
    return undefined;
  }
  if ((object.objectType ?? "Activity") !== "Activity") return "notAnItem";
  const extension = xapi.context?.extensions?.[EXTENSION];
  const { event, covariates, timeAllowance } = extension ?? {};
  const isAboutAttempt = covariates !== undefined || timeAllowance !== undefined;
  const mark = markOf(xapi);
  if (object.id === undefined) throw new InputError(`${place}, object.id: missing.`);
  const student = studentOf(xapi);
  if (!isAboutAttempt && !isItem(xapi, sent)) {
    const isUnnamed = student !== undefined && xapi.context?.registration === undefined && base.time !== undefined;
    if (isUnnamed && completesH5pTest(lastWord(verb.id), object.id, sent)) {
      const owner = { student, ...validate(ownerNames, { test: object.id }, place) };
      parsed.statements.push({ owner, statement: { ...base, endsAttempt: true } });
    }
    return mark === undefined ? "notAnItem" : "testScore";
  }
  if (student === undefined) return "noStudent";

  const site = xapi.actor.account?.homePage;
  const owner: StatementOwner = {
    student,
    site,
    ...validate(ownerNames, contextOf(xapi), place),
    isComplete: extension !== undefined,
  };
  if (isAboutAttempt) {
    const statement = { ...base, covariates: covariates && Object.fromEntries(covariates), timeAllowance };
    parsed.statements.push({ owner, statement });
    return undefined;
  }
  const item = validate(name, object.id, `${place}, object.id`);
  const statement: Statement = event
    ? { id: base.id, item, order: event.order, actions: [event.action], time: event.time, itemType: event.itemType }
    : { ...base, item, actions: actionsOf(xapi, sent), mark, ...detailsOf(xapi) };
  if (statement.actions.length === 0 && mark === undefined) return "nothingToModel";
  stateMaximum(parsed.maxima, item, xapi.result?.score?.max);
  parsed.statements.push({ owner, statement });
  return undefined;
}

function isItem(xapi: XapiStatement, sent: unknown): boolean {
  const { type, interactionType } = xapi.object.definition ?? {};
  // H5P calls a whole set of questions a "compound" interaction.
  if (interactionType) return interactionType !== "compound";
  if (type) return ITEM_TYPES.test(lastWord(type));
  if (H5P_UNTYPED_VERBS.test(lastWord(xapi.verb.id)) && mayBeH5pQuestion(xapi.object.id ?? "", sent)) return true;
  const parents = xapi.context?.contextActivities?.parent ?? [];
  return ANSWERS.test(lastWord(xapi.verb.id)) || parents.some((one) => TEST_TYPES.test(lastWord(one.definition?.type)));
}

function studentOf({ actor }: XapiStatement): string | undefined {
  if (actor.objectType === "Group") return undefined;
  return actor.account?.name ?? actor.mbox?.slice("mailto:".length) ?? actor.mbox_sha1sum ?? actor.openid;
}

function contextOf({ context, object }: XapiStatement): Omit<StatementOwner, "student"> {
  const { parent = [], grouping = [] } = context?.contextActivities ?? {};
  const around = [...parent, ...grouping].map(({ id, definition }) => ({ id, type: lastWord(definition?.type) }));
  const test =
    around.find(({ type }) => TEST_TYPES.test(type))?.id ??
    h5pContentOf(object.id ?? "") ??
    around.find(({ type }) => type !== "attempt")?.id;
  return {
    test,
    // A registration may span retakes, or a whole course.
    attempt: around.find(({ type }) => type === "attempt")?.id ?? context?.registration,
    cohort: around.find(({ type }) => type === "course")?.id,
  };
}

function markOf({ result, verb }: XapiStatement): number | undefined {
  const { raw, scaled, max } = result?.score ?? {};
  if (raw !== undefined) return raw;
  if (scaled !== undefined) return scaled * (max ?? 1);
  const word = lastWord(verb.id);
  const success = result?.success ?? (PASS_FAIL_VERBS.test(word) ? word === "passed" : undefined);
  return success === undefined ? undefined : Number(success) * (max ?? 1);
}

function detailsOf({ object, result, context }: XapiStatement): Pick<Statement, "itemType" | "duration" | "container"> {
  const container = context?.contextActivities?.parent?.find(({ id }) => id !== object.id && h5pContentOf(id))?.id;
  return {
    itemType: object.definition?.interactionType,
    duration: result?.duration,
    ...(container && container.length <= DATA_LIMITS.nameLength && { container }),
  };
}

function actionsOf(xapi: XapiStatement, sent: unknown): string[] {
  const word = lastWord(xapi.verb.id);
  const hasResponse = xapi.result?.response !== undefined;
  if (ANSWERS.test(word)) return responseActions(xapi, sent);
  if (OPENS.test(word)) return [ENTER];
  if (CLOSES.test(word)) return hasResponse ? [...responseActions(xapi, sent), LEAVE] : [LEAVE];
  if (word === "skipped") return [SKIP];
  if (SCORING_VERBS.test(word))
    return word.startsWith("answered") || (hasResponse && PASS_FAIL_VERBS.test(word))
      ? responseActions(xapi, sent)
      : [];
  return /^[a-z][\w-]{0,39}$/.test(word) ? [word] : [];
}

function responseActions(xapi: XapiStatement, sent: unknown): string[] {
  const { interactionType = "", choices } = xapi.object.definition ?? {};
  const response = xapi.result?.response;
  if (response === undefined) return [ANSWER];
  // Several gaps that were all left empty come as their separators alone.
  if (response.replace(/\[[,.]\]/g, "").trim() === "") {
    return (markOf(xapi) ?? 0) > 0 || hidesResponse(sent) ? [ANSWER] : [SKIP];
  }
  if (!CHOICE_TYPES.test(interactionType)) return [ANSWER];
  const chosen = response.split("[,]");
  // Moodle gives "x > 2" and "x < 2" one id, which then does not say what was chosen.
  const offered = Map.groupBy(choices ?? [], ({ id }) => id);
  return offered.size > 0 && !chosen.every((id) => offered.get(id)?.length === 1) ? [ANSWER] : chooseActions(chosen);
}
