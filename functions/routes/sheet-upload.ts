/** Reads an upload: one file alone, or a form with several, a corrected layout, a bank table and other corrections. */
import { hash } from "node:crypto";
import { parseLayout } from "../../core/cohort/layout.ts";
import type { SheetQuery } from "../../protocol/cohorts.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { sheetFormOptions } from "../../protocol/schemas/sheets.ts";
import { keySegment } from "../../store/object-store.ts";
import { readBody, readJsonBody, validated } from "../http/body.ts";
import { HttpError } from "../http/http-error.ts";
import { exceedsBytes } from "../records/json-size.ts";
import type { SheetRecord } from "../records/sheet-record.ts";
import { sheetTooLarge } from "../records/sheets.ts";
import type { RunInWorker } from "../workers/pool.ts";
import { type UploadedFile, workerTasks } from "../workers/sheets.ts";

const SINGLE_PARTS = ["layout", "bank", "options"] as const;

interface Form extends Partial<Record<(typeof SINGLE_PARTS)[number], Uint8Array<ArrayBuffer>>> {
  files: UploadedFile[];
  fingerprint: string;
}

type ReadUpload = Pick<SheetRecord, "id" | "name" | "sheet" | "reading" | "bank" | "questionMap" | "earlierStudents">;

/** @param replaced The sheet whose place it is to take. */
export async function readUpload(
  request: Request,
  query: SheetQuery,
  runInWorker: RunInWorker,
  replaced?: SheetRecord,
): Promise<ReadUpload> {
  const { blanks, attempt, encoding } = query;
  const { files, fingerprint, ...parts } = await readSheetForm(request, query.name);
  const jsonOf = (body: Uint8Array<ArrayBuffer>): Promise<unknown> =>
    readJsonBody(new Request(request.url, { method: "POST", body }), LIMITS.bodyBytes);
  const layout = parts.layout && parseLayout(await jsonOf(parts.layout));
  const options = validated(sheetFormOptions, parts.options ? await jsonOf(parts.options) : {}, "options");
  if (exceedsBytes(options, LIMITS.sheetOptionBytes)) sheetTooLarge();
  const { questionMap, earlierStudents, keepBank, ...corrections } = options;
  const kept = keepBank ? replaced?.bank : undefined;
  const bank = parts.bank ? await runInWorker(workerTasks.readBankFile, { content: parts.bank, encoding }) : kept;
  const rules = { blanks, attempt, encoding, ...corrections };
  const read = (await runInWorker(workerTasks.readSheetFiles, { files, ...rules, layout, bank })) ?? sheetTooLarge();
  if ("reason" in read) {
    const layout = exceedsBytes(read.layout, LIMITS.pageBytes) ? undefined : read.layout;
    throw new HttpError("invalid-request", "The sheet's layout is in doubt.", { reason: read.reason, layout });
  }
  // An erasure finds only the students who are on the sheet.
  const students = new Set(read.students.map(({ student }) => student));
  const joins = rules.joins && Object.fromEntries(Object.entries(rules.joins).filter(([, id]) => students.has(id)));
  const others = SINGLE_PARTS.flatMap((part) => (parts[part] ? hash("sha256", parts[part]) : []));
  return {
    id: keySegment(fingerprint, JSON.stringify(query), ...others),
    name: query.name ?? files.map(({ name }) => name).join(", "),
    sheet: read,
    reading: { ...rules, joins, fingerprint, hasLayout: layout && true, hasBank: bank && true },
    bank,
    questionMap,
    earlierStudents,
  };
}

/** @param name What a file is called that comes alone. Several go by the names that the form gives them. */
export async function readSheetForm(request: Request, name?: string): Promise<Form> {
  const body = (await readBody(request, LIMITS.bodyBytes)) as Uint8Array<ArrayBuffer>;
  const type = request.headers.get("Content-Type") ?? "";
  const { files, ...parts } = /^multipart\/form-data/i.test(type)
    ? await partsOf(new Response(body, { headers: { "Content-Type": type } }))
    : { files: [{ name: "marks", content: body }] };
  if (files.length === 0) throw new HttpError("invalid-request", "The form has no part named file.");
  if (files.length === 1 && name) files[0].name = name;
  return { ...parts, files, fingerprint: files.map(({ content }) => hash("sha256", content)).join() };
}

async function partsOf(body: Response): Promise<Omit<Form, "fingerprint">> {
  const form = await body.formData().catch(() => {
    throw new HttpError("invalid-request", "The body is not the multipart form that its Content-Type says.");
  });
  const parts: Omit<Form, "fingerprint"> = { files: [] };
  for (const [name, value] of form) {
    const content = await new Blob([value]).bytes();
    const single = SINGLE_PARTS.find((part) => part === name && !parts[part]);
    if (single) parts[single] = content;
    else if (name === "file" && parts.files.length < LIMITS.sheetFiles)
      parts.files.push({ name: (value instanceof File && value.name.slice(0, LIMITS.nameLength)) || "marks", content });
    else
      throw new HttpError(
        "invalid-request",
        `The form may have ${LIMITS.sheetFiles} parts named file, and one each of ${SINGLE_PARTS.join(", ")}.`,
      );
  }
  return parts;
}
