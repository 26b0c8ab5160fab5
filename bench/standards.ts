/**
 * Reading and exporting xAPI, reading QTI, and refusing hostile XML, on simulated attempts at two sizes.
 * Given a data folder, it also reads each file under its `exports/`.
 */
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Attempt } from "../core/attempt.ts";
import { isInputError } from "../core/errors.ts";
import { readStandards, toXapi } from "../formats/standards/index.ts";
import { standardsFiles } from "../formats/standards/paths.ts";
import { simulate } from "../training/simulate/index.ts";
import { printRow, timed } from "./table.ts";

const data = process.argv.slice(2).find((argument) => !argument.startsWith("--"));
const sizes = process.argv.includes("--quick") ? [100] : [200, 2000];
const folder = await mkdtemp(join(tmpdir(), "workings-bench-"));
const rate = (count: number, seconds: number): string =>
  `${Math.round(count / seconds).toLocaleString("en")} a CPU second`;

const qti = (body: string, student = "s"): string =>
  `<assessmentResult xmlns="http://www.imsglobal.org/xsd/imsqti_result_v3p0"><context sourcedId="${student}"/>${body}</assessmentResult>`;

function itemResults({ marks = {} }: Attempt): string {
  const results = Object.entries(marks).map(
    ([item, mark]) => `<itemResult identifier="${item}" datestamp="2026-03-02T09:00:00" sessionStatus="final">
      <responseVariable identifier="duration" baseType="duration"><candidateResponse><value>PT40S</value></candidateResponse></responseVariable>
      <responseVariable identifier="RESPONSE" baseType="identifier"><candidateResponse><value>A</value></candidateResponse></responseVariable>
      <outcomeVariable identifier="SCORE" baseType="float"><value>${mark}</value></outcomeVariable></itemResult>`,
  );
  return results.join("");
}

/** True if the file is refused as the user's fault. */
const isRefused = (file: string): Promise<boolean> =>
  readStandards(file).then(
    () => false,
    (error) => isInputError(error) || Promise.reject(error),
  );

for (const students of sizes) {
  const { attempts } = simulate({ students });
  const options = { homePage: "https://lms.example", startedAt: new Date("2026-03-02T09:00:00Z") };
  const exported = await timed(() =>
    attempts.flatMap((attempt) => toXapi(attempt, options).map((one) => `${JSON.stringify(one)}\n`)),
  );
  const lines = exported.result;
  printRow(`xAPI export, ${lines.length} statements`, rate(lines.length, exported.cpuSeconds));
  await writeFile(join(folder, "statements.jsonl"), lines.join(""));
  const read = await timed(() => readStandards(join(folder, "statements.jsonl")));
  const parsed = await timed(() => lines.map((line) => JSON.parse(line).id));
  printRow(
    `xAPI read, ${lines.length} statements`,
    rate(lines.length, read.cpuSeconds),
    `JSON.parse alone: ${rate(lines.length, parsed.cpuSeconds)}`,
  );

  const results = join(folder, `qti-${students}`);
  await mkdir(results);
  for (const one of attempts) await writeFile(join(results, `${one.student}.xml`), qti(itemResults(one), one.student));
  printRow(
    `QTI read, ${students} files of 10 items`,
    rate(students, (await timed(() => readStandards(results))).cpuSeconds),
  );
}

const entities = Array.from({ length: 9 }, (_, n) => `<!ENTITY e${n + 1} "${`&e${n};`.repeat(10)}">`).join("");
const hostile = {
  "a billion entity expansions": `<!DOCTYPE assessmentResult [<!ENTITY e0 "x">${entities}]>${qti("&e9;")}`,
  "a million nested elements": qti("<a>".repeat(1e6) + "</a>".repeat(1e6)),
};
for (const [name, text] of Object.entries(hostile)) {
  await writeFile(join(folder, "hostile.xml"), text);
  const { result, cpuSeconds } = await timed(() => isRefused(join(folder, "hostile.xml")));
  printRow(
    `XML with ${name}`,
    `${result ? "refused" : "read"} in ${Math.ceil(cpuSeconds * 1000)} CPU ms`,
    "",
    "refused quickly",
  );
}
await rm(folder, { recursive: true });

if (data) {
  const files = await standardsFiles(join(data, "exports"));
  const refused = (await Promise.all(files.map(isRefused))).filter(Boolean).length;
  printRow(
    "Published xAPI, Caliper and QTI samples",
    `${files.length - refused} read, ${refused} refused with a cause`,
    "",
    "each read or refused",
  );
}
