/** The analysis as plain tables, one for each sheet of the workbook. */
import type { CohortAnalysis, Reteach, StudentResult } from "../../core/cohort/analysis.ts";
import type { MarkCell } from "../../core/cohort/sheet.ts";
import { questionOrTopicLabel } from "./names.ts";
import type { ReportWording } from "./wording.ts";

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

const yesOrEmpty = (flag: boolean | undefined, words: ReportWording): DataValue =>
  flag ? words["workbook.yes"] : undefined;

/** A column that nobody has a value in is left out, and so is a table with no rows. */
export function cohortTables(analysis: CohortAnalysis, words: ReportWording): DataTable[] {
  const tables = [
    [words["workbook.tab.summary"], summary],
    [words["workbook.tab.reteach"], reteach],
    [words["workbook.tab.students"], students],
    [words["workbook.tab.gaps"], gaps],
    [words["workbook.tab.marks"], marks],
    [words["workbook.tab.questions"], questions],
    [words["workbook.tab.options"], options],
    [words["workbook.tab.choices"], choices],
    [words["workbook.tab.topics"], topics],
    [words["workbook.tab.classes"], classes],
    [words["workbook.tab.grades"], grades],
    [words["workbook.tab.archetypes"], archetypes],
    [words["workbook.tab.passGivenPass"], passes],
    [words["workbook.tab.links"], links],
    [words["workbook.tab.issues"], issues],
  ] as const;
  return tables.flatMap(([name, columnsFor]) => {
    const columns = columnsFor(analysis, words).filter(isUsed);
    return columns.length > 0 ? [{ name, rows: columns[0].rows, columns }] : [];
  });
}

function isUsed({ rows, valueAt }: DataColumn): boolean {
  for (let row = 0; row < rows; row++) if (valueAt(row) !== undefined) return true;
  return false;
}

function summary(
  { title, summary, model, archetypes, change, notes }: CohortAnalysis,
  words: ReportWording,
): DataColumn[] {
  const percentage = (share: number | null | undefined): DataValue => share && Math.round(share * 1000) / 10;
  const rows: [string, DataValue][] = [
    [words["workbook.exam"], title],
    [words["workbook.students"], summary.students],
    [words["workbook.sat"], summary.sat],
    [words["workbook.studentsInTheAverages"], summary.averaged],
    [words["workbook.marksAvailable"], summary.maxTotal],
    [words["workbook.averageTotal"], summary.meanTotal],
    [words["workbook.averagePercent"], percentage(summary.meanShare)],
    [
      summary.reliabilityKind === "alpha"
        ? words["workbook.reliabilityCronbachAlpha"]
        : words["workbook.reliabilityIrt"],
      summary.reliability,
    ],
    [words["workbook.satTheEarlierMockToo"], change?.matched],
    [words["workbook.theirAverageThenPercent"], percentage(change?.earlierShare)],
    [words["workbook.theirAverageNowPercent"], percentage(change?.share)],
    [words["workbook.archetypes"], archetypes?.verdict],
    [words["workbook.referenceModel"], model],
    ...notes.map((note): [string, DataValue] => [words["workbook.note"], note]),
  ];
  const { plain } = columnsOf(rows.filter(([, value]) => value !== undefined));
  return [plain(words["workbook.figure"], ([label]) => label), plain(words["workbook.value"], ([, value]) => value)];
}

function reteach(analysis: CohortAnalysis, words: ReportWording): DataColumn[] {
  const inClasses = analysis.groups.flatMap(({ group, reteach = [] }) => reteach.map((each) => ({ ...each, group })));
  const { plain, share } = columnsOf<Reteach & { group?: string }>([...analysis.reteach, ...inClasses]);
  return [
    plain(
      words["workbook.class"],
      (row) => row.group ?? (inClasses.length > 0 ? words["workbook.everyone"] : undefined),
    ),
    plain(words["workbook.tier"], (row) => row.tier),
    plain(words["workbook.question"], (row) => row.question),
    share(words["workbook.facility"], (row) => row.facility),
    plain(words["workbook.marksLost"], (row) => row.marksLost),
    plain(words["workbook.commonestWrongAnswer"], (row) => row.wrongAnswer?.option),
    plain(words["workbook.why"], (row) => row.reason),
  ];
}

function identityColumns(rows: readonly StudentResult[], words: ReportWording): DataColumn[] {
  const { plain } = columnsOf(rows);
  return [
    plain(words["workbook.student"], (row) => row.student),
    plain(words["workbook.name"], (row) => row.name),
    plain(words["workbook.class"], (row) => row.group),
    plain(words["workbook.tier"], (row) => row.tier),
  ];
}

function students(analysis: CohortAnalysis, words: ReportWording): DataColumn[] {
  const { plain, share } = columnsOf(analysis.students);
  const grades = new Set(analysis.grades.flatMap((boundaries) => boundaries.grades.map(({ grade }) => grade)));
  const onTopic = (row: StudentResult, topic: string): StudentResult["topics"][0] | undefined =>
    row.topics.find(({ id }) => id === topic);
  return [
    ...identityColumns(analysis.students, words),
    plain(words["workbook.total"], (row) => row.total),
    plain(words["workbook.outOf"], (row) => row.outOf || null),
    share(words["workbook.share"], (row) => row.total && row.total / row.outOf),
    plain(words["workbook.grade"], (row) => row.grade),
    plain(words["workbook.gradeAtLeast"], (row) => row.gradeRange?.lowest),
    plain(words["workbook.gradeAtMost"], (row) => row.gradeRange?.highest),
    plain(
      words["workbook.whyNoFirmGrade"],
      (row) => row.gradeRange && words[`report.student.${row.gradeRange.reason}`],
    ),
    plain(words["workbook.notReached"], (row) => row.notReached?.join(", ")),
    plain(words["workbook.marksToNextGrade"], (row) => row.marksToNextGrade),
    plain(words["workbook.gaps"], (row) => row.weaknesses.map(questionOrTopicLabel).join(", ") || undefined),
    plain(words["workbook.similarPaperFrom"], (row) => row.likelyRange?.[0]),
    plain(words["workbook.similarPaperTo"], (row) => row.likelyRange?.[1]),
    ...[...grades].map((grade) =>
      share(
        words["workbook.chanceOf"]({ grade }),
        (row) => row.gradeChances?.find((each) => each.grade === grade)?.chance,
      ),
    ),
    ...analysis.topics.flatMap(({ topic }) => [
      plain(topic, (row) => onTopic(row, topic)?.marks),
      plain(words["workbook.topicPredicted"]({ topic }), (row) => onTopic(row, topic)?.expected),
    ]),
    share(words["workbook.earlierMock"], (row) => row.change?.earlierShare),
    plain(words["workbook.moved"], (row) => row.change && words[`workbook.moved.${row.change.moved}`]),
    plain(words["workbook.archetype"], (row) => analysis.archetypes?.profiles[row.archetype ?? -1]?.label),
    plain(words["workbook.fitsNoArchetype"], (row) => yesOrEmpty(row.fitsNone, words)),
    plain(words["workbook.ability"], (row) => row.ability),
    plain(words["workbook.abilityStandardError"], (row) => row.abilitySe),
  ];
}

function gaps(analysis: CohortAnalysis, words: ReportWording): DataColumn[] {
  const rows = analysis.students.flatMap((student) => student.weaknesses.map((gap) => ({ ...gap, student })));
  const { plain } = columnsOf(rows);
  return [
    ...identityColumns(
      rows.map(({ student }) => student),
      words,
    ),
    plain(words["workbook.gap"], questionOrTopicLabel),
    plain(words["workbook.marks"], (row) => row.marks),
    plain(words["workbook.outOf"], (row) => row.outOf),
    plain(words["workbook.predicted"], (row) => row.expected),
  ];
}

/** In the codes that the reader takes, so that zero, blank and absent stay distinct. */
const CODES: Record<Exclude<MarkCell, number | null>, string> = { blank: "NR", absent: "ABS", doubtful: "?" };

function marks(analysis: CohortAnalysis, words: ReportWording): DataColumn[] {
  const { plain } = columnsOf(analysis.students);
  const written = (cell: MarkCell): DataValue => (typeof cell === "string" ? CODES[cell] : cell);
  return [
    ...identityColumns(analysis.students, words),
    ...analysis.questions.map(({ id, max }, column) => plain(`${id} /${max}`, (row) => written(row.marks[column]))),
    plain(words["workbook.total"], (row) => row.total),
  ];
}

function questions(analysis: CohortAnalysis, words: ReportWording): DataColumn[] {
  const { plain, share } = columnsOf(analysis.questions);
  return [
    plain(words["workbook.question"], (row) => row.id),
    plain(words["workbook.wording"], (row) => row.text),
    plain(words["workbook.topic"], (row) => row.topic),
    plain(words["workbook.outOf"], (row) => row.max),
    plain(words["workbook.students"], (row) => row.answered),
    plain(words["workbook.leftBlank"], (row) => row.blank),
    plain(words["workbook.notReached"], (row) => row.notReached),
    share(words["workbook.facility"], (row) => row.facility),
    share(words["workbook.similarStudents"], (row) => row.expectedFacility),
    share(words["workbook.passed"], (row) => row.passRate),
    share(words["workbook.scored0"], (row) => row.zeroRate),
    plain(words["workbook.discrimination"], (row) => row.discrimination),
    plain(words["workbook.checkTheMarking"], (row) => yesOrEmpty(row.checkMarking, words)),
    plain(words["workbook.key"], (row) => row.key),
    plain(words["workbook.likelierKey"], (row) => row.likelyKey),
  ];
}

function options(analysis: CohortAnalysis, words: ReportWording): DataColumn[] {
  const { plain, share } = columnsOf(
    analysis.questions.flatMap(({ id, optionResults = [] }) => optionResults.map((each) => ({ ...each, id }))),
  );
  return [
    plain(words["workbook.question"], (row) => row.id),
    plain(words["workbook.option"], (row) => row.option),
    plain(words["workbook.key"], (row) => yesOrEmpty(row.isKey, words)),
    plain(words["workbook.students"], (row) => row.students),
    share(words["workbook.share"], (row) => row.share),
    ...[words["workbook.weakestThird"], words["workbook.middleThird"], words["workbook.strongestThird"]].map(
      (heading, third) => share(heading, (row) => row.byThird[third]),
    ),
  ];
}

function choices(analysis: CohortAnalysis, words: ReportWording): DataColumn[] {
  const { plain } = columnsOf(analysis.students);
  const chosen = analysis.questions.flatMap(({ id, options }, column) =>
    options ? [plain(id, (row) => row.choices?.[column])] : [],
  );
  return chosen.length > 0 ? [...identityColumns(analysis.students, words), ...chosen] : [];
}

function topics({ topics, change }: CohortAnalysis, words: ReportWording): DataColumn[] {
  const { plain, share } = columnsOf(topics);
  return [
    plain(words["workbook.topic"], (row) => row.topic),
    plain(words["workbook.marks"], (row) => row.max),
    share(words["workbook.facility"], (row) => row.facility),
    share(
      words["workbook.earlierMock"],
      (row) => change?.topics.find(({ topic }) => topic === row.topic)?.earlierFacility,
    ),
    plain(words["workbook.studentsWithAGap"], (row) => row.studentsBelow),
  ];
}

function classes({ groups, topics, questions }: CohortAnalysis, words: ReportWording): DataColumn[] {
  const { plain, share } = columnsOf(groups);
  const standouts = (heading: string, sign: number): DataColumn =>
    plain(heading, (row) =>
      row.standouts
        .filter(({ facility, expected }) => Math.sign(facility - expected) === sign)
        .map(questionOrTopicLabel)
        .join(", "),
    );
  return [
    plain(words["workbook.class"], (row) => row.group),
    plain(words["workbook.students"], (row) => row.students),
    plain(words["workbook.sat"], (row) => row.sat),
    share(words["workbook.average"], (row) => row.meanShare),
    share(words["workbook.from90Percent"], (row) => row.interval?.[0]),
    share(words["workbook.to90Percent"], (row) => row.interval?.[1]),
    standouts(words["workbook.behindOn"], -1),
    standouts(words["workbook.aheadOn"], 1),
    ...topics.map(({ topic }, index) => share(topic, (row) => row.topicFacility[index])),
    ...questions.map(({ id }, column) => share(id, (row) => row.facility[column])),
  ];
}

function grades(analysis: CohortAnalysis, words: ReportWording): DataColumn[] {
  const { plain } = columnsOf(
    analysis.grades.flatMap(({ tier, unit, grades, counts }) =>
      grades.map((grade, index) => ({ ...grade, tier, unit, count: counts[index] })),
    ),
  );
  return [
    plain(words["workbook.tier"], (row) => row.tier),
    plain(words["workbook.grade"], (row) => row.grade),
    plain(words["workbook.from"], (row) => row.from),
    plain(words["workbook.unit"], (row) => words[`workbook.unit.${row.unit}`]),
    plain(words["workbook.students"], (row) => row.count),
  ];
}

function archetypes({ archetypes, questions }: CohortAnalysis, words: ReportWording): DataColumn[] {
  const { profiles = [], correlations = [] } = archetypes ?? {};
  const { plain, share } = columnsOf(profiles);
  return [
    plain(words["workbook.number"], (_, index) => index + 1),
    plain(words["workbook.archetype"], (row) => row.label),
    plain(words["workbook.students"], (row) => row.students),
    plain(words["workbook.shapeOfItsOwn"], (row) => yesOrEmpty(row.ownShape, words)),
    plain(words["workbook.correlationWithTheCohort"], (row) => row.correlationWithMean),
    ...profiles.map((_, other) =>
      plain(words["workbook.withArchetype"]({ number: other + 1 }), (_, index) => correlations[index][other]),
    ),
    ...questions.map(({ id }, column) => share(id, (row) => row.passRates[column])),
  ];
}

function passes({ questions, passGivenPass }: CohortAnalysis, words: ReportWording): DataColumn[] {
  const { plain, share } = columnsOf(passGivenPass);
  return [
    plain(words["workbook.ofThoseWhoPassed"], (_, index) => questions[index].id),
    ...questions.map(({ id }, column) => share(id, (row) => row[column])),
  ];
}

function links(analysis: CohortAnalysis, words: ReportWording): DataColumn[] {
  const { plain, share } = columnsOf(analysis.links);
  return [
    plain(words["workbook.easier"], (row) => row.from),
    plain(words["workbook.harder"], (row) => row.to),
    share(words["workbook.passedTheHarderIfThey"], (row) => row.ifPassed),
    share(words["workbook.ifTheyDidNot"], (row) => row.ifNot),
  ];
}

function issues(analysis: CohortAnalysis, words: ReportWording): DataColumn[] {
  const { plain } = columnsOf(analysis.issues);
  return [
    plain(words["workbook.cell"], (row) => row.cell),
    plain(words["workbook.whatWasFoundAndDone"], (row) => row.message),
  ];
}
