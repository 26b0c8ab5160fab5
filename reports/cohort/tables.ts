/** The analysis as plain tables, one for each sheet of the workbook. */
import type { CohortAnalysis, Reteach, StudentResult } from "../../core/cohort/analysis.ts";
import type { MarkCell } from "../../core/cohort/sheet.ts";
import { questionOrTopicLabel } from "./names.ts";
import { REPORT_WORDING } from "./wording.ts";

export type DataValue = string | number | null | undefined;

export interface DataColumn {
  heading: string;
  rows: number;
  valueAt(row: number): DataValue;
  /** A share, to be shown as a percentage. */
  isShare?: boolean;
}

export interface DataTable {
  name: string;
  rows: number;
  columns: DataColumn[];
}

/** Makes the columns of one table from its rows. */
function columnsOf<Row>(
  rows: readonly Row[],
): Record<"plain" | "share", (heading: string, value: (row: Row, index: number) => DataValue) => DataColumn> {
  return {
    plain: (heading, value) => ({ heading, rows: rows.length, valueAt: (row) => value(rows[row], row) }),
    share: (heading, value) => ({ heading, rows: rows.length, valueAt: (row) => value(rows[row], row), isShare: true }),
  };
}

const yesOrEmpty = (flag: boolean | undefined): DataValue => (flag ? "yes" : undefined);

/** A column that nobody has a value in is left out, and so is a table with no rows. */
export function cohortTables(analysis: CohortAnalysis): DataTable[] {
  const tables = {
    Summary: summary,
    Reteach: reteach,
    Students: students,
    Gaps: gaps,
    Marks: marks,
    Questions: questions,
    Options: options,
    Choices: choices,
    Topics: topics,
    Classes: classes,
    Grades: grades,
    Archetypes: archetypes,
    "Pass given pass": passes,
    Links: links,
    Issues: issues,
  };
  return Object.entries(tables).flatMap(([name, columnsFor]) => {
    const columns = columnsFor(analysis).filter(isUsed);
    return columns.length > 0 ? [{ name, rows: columns[0].rows, columns }] : [];
  });
}

function isUsed({ rows, valueAt }: DataColumn): boolean {
  for (let row = 0; row < rows; row++) if (valueAt(row) !== undefined) return true;
  return false;
}

function summary({ title, summary, model, archetypes, change, notes }: CohortAnalysis): DataColumn[] {
  const percentage = (share: number | null | undefined): DataValue => share && Math.round(share * 1000) / 10;
  const rows: [string, DataValue][] = [
    ["Exam", title],
    ["Students", summary.students],
    ["Sat", summary.sat],
    ["Students in the averages", summary.averaged],
    ["Marks available", summary.maxTotal],
    ["Average total", summary.meanTotal],
    ["Average, %", percentage(summary.meanShare)],
    [`Reliability (${summary.reliabilityKind === "alpha" ? "Cronbach's alpha" : "IRT"})`, summary.reliability],
    ["Sat the earlier mock too", change?.matched],
    ["Their average then, %", percentage(change?.earlierShare)],
    ["Their average now, %", percentage(change?.share)],
    ["Archetypes", archetypes?.verdict],
    ["Reference model", model],
    ...notes.map((note): [string, DataValue] => ["Note", note]),
  ];
  const { plain } = columnsOf(rows.filter(([, value]) => value !== undefined));
  return [plain("Figure", ([label]) => label), plain("Value", ([, value]) => value)];
}

function reteach(analysis: CohortAnalysis): DataColumn[] {
  const inClasses = analysis.groups.flatMap(({ group, reteach = [] }) => reteach.map((each) => ({ ...each, group })));
  const { plain, share } = columnsOf<Reteach & { group?: string }>([...analysis.reteach, ...inClasses]);
  return [
    plain("Class", (row) => row.group ?? (inClasses.length > 0 ? "Everyone" : undefined)),
    plain("Tier", (row) => row.tier),
    plain("Question", (row) => row.question),
    share("Facility", (row) => row.facility),
    plain("Marks lost", (row) => row.marksLost),
    plain("Commonest wrong answer", (row) => row.wrongAnswer?.option),
    plain("Why", (row) => row.reason),
  ];
}

function identityColumns(rows: readonly StudentResult[]): DataColumn[] {
  const { plain } = columnsOf(rows);
  return [
    plain("Student", (row) => row.student),
    plain("Name", (row) => row.name),
    plain("Class", (row) => row.group),
    plain("Tier", (row) => row.tier),
  ];
}

function students(analysis: CohortAnalysis): DataColumn[] {
  const { plain, share } = columnsOf(analysis.students);
  const grades = new Set(analysis.grades.flatMap((boundaries) => boundaries.grades.map(({ grade }) => grade)));
  const onTopic = (row: StudentResult, topic: string): StudentResult["topics"][0] | undefined =>
    row.topics.find(({ id }) => id === topic);
  return [
    ...identityColumns(analysis.students),
    plain("Total", (row) => row.total),
    plain("Out of", (row) => row.outOf || null),
    share("Share", (row) => row.total && row.total / row.outOf),
    plain("Grade", (row) => row.grade),
    plain("Grade, at least", (row) => row.gradeRange?.lowest),
    plain("Grade, at most", (row) => row.gradeRange?.highest),
    plain("Why no firm grade", (row) => row.gradeRange && REPORT_WORDING[`report.student.${row.gradeRange.reason}`]),
    plain("Not reached", (row) => row.notReached?.join(", ")),
    plain("Marks to next grade", (row) => row.marksToNextGrade),
    plain("Gaps", (row) => row.weaknesses.map(questionOrTopicLabel).join(", ") || undefined),
    plain("Similar paper, from", (row) => row.likelyRange?.[0]),
    plain("Similar paper, to", (row) => row.likelyRange?.[1]),
    ...[...grades].map((grade) =>
      share(`Chance of ${grade}`, (row) => row.gradeChances?.find((each) => each.grade === grade)?.chance),
    ),
    ...analysis.topics.flatMap(({ topic }) => [
      plain(topic, (row) => onTopic(row, topic)?.marks),
      plain(`${topic}, predicted`, (row) => onTopic(row, topic)?.expected),
    ]),
    share("Earlier mock", (row) => row.change?.earlierShare),
    plain("Moved", (row) => row.change?.moved),
    plain("Archetype", (row) => analysis.archetypes?.profiles[row.archetype ?? -1]?.label),
    plain("Fits no archetype", (row) => yesOrEmpty(row.fitsNone)),
    plain("Ability", (row) => row.ability),
    plain("Ability's standard error", (row) => row.abilitySe),
  ];
}

function gaps(analysis: CohortAnalysis): DataColumn[] {
  const rows = analysis.students.flatMap((student) => student.weaknesses.map((gap) => ({ ...gap, student })));
  const { plain } = columnsOf(rows);
  return [
    ...identityColumns(rows.map(({ student }) => student)),
    plain("Gap", questionOrTopicLabel),
    plain("Marks", (row) => row.marks),
    plain("Out of", (row) => row.outOf),
    plain("Predicted", (row) => row.expected),
  ];
}

/** In the codes that the reader takes, so that zero, blank and absent stay distinct. */
const CODES: Record<Exclude<MarkCell, number | null>, string> = { blank: "NR", absent: "ABS", doubtful: "?" };

function marks(analysis: CohortAnalysis): DataColumn[] {
  const { plain } = columnsOf(analysis.students);
  const written = (cell: MarkCell): DataValue => (typeof cell === "string" ? CODES[cell] : cell);
  return [
    ...identityColumns(analysis.students),
    ...analysis.questions.map(({ id, max }, column) => plain(`${id} /${max}`, (row) => written(row.marks[column]))),
    plain("Total", (row) => row.total),
  ];
}

function questions(analysis: CohortAnalysis): DataColumn[] {
  const { plain, share } = columnsOf(analysis.questions);
  return [
    plain("Question", (row) => row.id),
    plain("Wording", (row) => row.text),
    plain("Topic", (row) => row.topic),
    plain("Out of", (row) => row.max),
    plain("Students", (row) => row.answered),
    plain("Left blank", (row) => row.blank),
    plain("Not reached", (row) => row.notReached),
    share("Facility", (row) => row.facility),
    share("Similar students", (row) => row.expectedFacility),
    share("Passed", (row) => row.passRate),
    share("Scored 0", (row) => row.zeroRate),
    plain("Discrimination", (row) => row.discrimination),
    plain("Check the marking", (row) => yesOrEmpty(row.checkMarking)),
    plain("Key", (row) => row.key),
    plain("Likelier key", (row) => row.likelyKey),
  ];
}

function options(analysis: CohortAnalysis): DataColumn[] {
  const { plain, share } = columnsOf(
    analysis.questions.flatMap(({ id, optionResults = [] }) => optionResults.map((each) => ({ ...each, id }))),
  );
  return [
    plain("Question", (row) => row.id),
    plain("Option", (row) => row.option),
    plain("Key", (row) => yesOrEmpty(row.isKey)),
    plain("Students", (row) => row.students),
    share("Share", (row) => row.share),
    ...["Weakest third", "Middle third", "Strongest third"].map((heading, third) =>
      share(heading, (row) => row.byThird[third]),
    ),
  ];
}

function choices(analysis: CohortAnalysis): DataColumn[] {
  const { plain } = columnsOf(analysis.students);
  const chosen = analysis.questions.flatMap(({ id, options }, column) =>
    options ? [plain(id, (row) => row.choices?.[column])] : [],
  );
  return chosen.length > 0 ? [...identityColumns(analysis.students), ...chosen] : [];
}

function topics({ topics, change }: CohortAnalysis): DataColumn[] {
  const { plain, share } = columnsOf(topics);
  return [
    plain("Topic", (row) => row.topic),
    plain("Marks", (row) => row.max),
    share("Facility", (row) => row.facility),
    share("Earlier mock", (row) => change?.topics.find(({ topic }) => topic === row.topic)?.earlierFacility),
    plain("Students with a gap", (row) => row.studentsBelow),
  ];
}

function classes({ groups, topics, questions }: CohortAnalysis): DataColumn[] {
  const { plain, share } = columnsOf(groups);
  const standouts = (heading: string, sign: number): DataColumn =>
    plain(heading, (row) =>
      row.standouts
        .filter(({ facility, expected }) => Math.sign(facility - expected) === sign)
        .map(questionOrTopicLabel)
        .join(", "),
    );
  return [
    plain("Class", (row) => row.group),
    plain("Students", (row) => row.students),
    plain("Sat", (row) => row.sat),
    share("Average", (row) => row.meanShare),
    share("From (90%)", (row) => row.interval?.[0]),
    share("To (90%)", (row) => row.interval?.[1]),
    standouts("Behind on", -1),
    standouts("Ahead on", 1),
    ...topics.map(({ topic }, index) => share(topic, (row) => row.topicFacility[index])),
    ...questions.map(({ id }, column) => share(id, (row) => row.facility[column])),
  ];
}

function grades(analysis: CohortAnalysis): DataColumn[] {
  const { plain } = columnsOf(
    analysis.grades.flatMap(({ tier, unit, grades, counts }) =>
      grades.map((grade, index) => ({ ...grade, tier, unit, count: counts[index] })),
    ),
  );
  return [
    plain("Tier", (row) => row.tier),
    plain("Grade", (row) => row.grade),
    plain("From", (row) => row.from),
    plain("Unit", (row) => row.unit),
    plain("Students", (row) => row.count),
  ];
}

function archetypes({ archetypes, questions }: CohortAnalysis): DataColumn[] {
  const { profiles = [], correlations = [] } = archetypes ?? {};
  const { plain, share } = columnsOf(profiles);
  return [
    plain("Number", (_, index) => index + 1),
    plain("Archetype", (row) => row.label),
    plain("Students", (row) => row.students),
    plain("Shape of its own", (row) => yesOrEmpty(row.ownShape)),
    plain("Correlation with the cohort", (row) => row.correlationWithMean),
    ...profiles.map((_, other) => plain(`With ${other + 1}`, (_, index) => correlations[index][other])),
    ...questions.map(({ id }, column) => share(id, (row) => row.passRates[column])),
  ];
}

function passes({ questions, passGivenPass }: CohortAnalysis): DataColumn[] {
  const { plain, share } = columnsOf(passGivenPass);
  return [
    plain("Of those who passed", (_, index) => questions[index].id),
    ...questions.map(({ id }, column) => share(id, (row) => row[column])),
  ];
}

function links(analysis: CohortAnalysis): DataColumn[] {
  const { plain, share } = columnsOf(analysis.links);
  return [
    plain("Easier", (row) => row.from),
    plain("Harder", (row) => row.to),
    share("Passed the harder, if they passed the easier", (row) => row.ifPassed),
    share("If they did not", (row) => row.ifNot),
  ];
}

function issues(analysis: CohortAnalysis): DataColumn[] {
  const { plain } = columnsOf(analysis.issues);
  return [plain("Cell", (row) => row.cell), plain("What was found, and done", (row) => row.message)];
}
