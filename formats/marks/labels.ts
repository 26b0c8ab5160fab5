/** The words that teachers and platforms put at the head of a column or the start of a row. */
import { parseMark } from "./entries.ts";

const PERSON = "student|pupil|learner|candidate|cand|examinee|respondent|participant|user|person|child";
const MAX =
  "(max|maximum|possible|available)(possible|available)?(marks?|scores?|points?|pts)?(possible|available|perquestion)?|(total)?(marks?|points?)(available|possible|outof|perquestion)|(out|marked?out)of|fullmarks?";
const TOPIC = "(main)?(topics?|skills?|strands?|domains?|objectives?|contents?)(area|name|tested|assessed)?";
const QUESTION = "(question|item|q|qu|qn)s?(id|no|num|number|name|ref|#)?";

const COLUMNS = {
  id: `(${PERSON}|exam|admission|adm|roll|reg|registration|sis|sisuser|sislogin)(id|idnumber|no|num|number|ref|code|#)|id|idnumber|adno|sid|upn|uln|uci|username`,
  /** An id, or a name where another column holds ids. */
  person: `(${PERSON})s?`,
  name: `(${PERSON}|full|legal)?s?names?|(surname|lastname)(forename|firstname)|firstname(surname|lastname)`,
  firstName: "(preferred|legal)?((first|fore|given)names?|first)",
  lastName: "(preferred|legal)?((last|sur|family)name|last)",
  email: "e?mail(address)?",
  group: "(maths?|teaching)?(class|set|group)(es|s|name|code|id)?|sections?(names?)?",
  /** Stands for the class where there is no better column. */
  form: "form|(tutor|reg|form)group|teacher|school|cohort|period",
  tier: "tier(ofentry)?",
  attempt: "attempt(no|number|#)?",
  started: "started(on|at)?|submitted(at|on)?|submissiontime",
  state: "state|status",
  mark: "(raw|item|question)?(marks?|scores?|points?)(awarded|earned|scored|obtained)?|earnedpoints|correct",
  total: "(?!.*(%|percent)).*total.*|sum|raw|overall(score|mark)?|paper\\d[fh]?(marks?|score)?\\d*",
  max: MAX,
  topic: TOPIC,
  question: QUESTION,
  paper: "paper(no|number|name)?",
  other:
    "#|no|num|number|row|index|fold|.*%.*|.*percent(age|ile)?|pct|.*grade|.*(final|current)(score|points)|target.*|predicted.*|rank|position|level|band|average|mean|gender|sex|age|dob|dateofbirth|year(group)?|pp|pupilpremium|fsm|send?|eal|ks2.*|attendance|comments?|notes?|feedback|date|completed|duration|timetaken|elapsedtime|institution|department|section(sis)?ids?|(n|numberof)(in)?correct|noresponse|submission(id|count)|lateness.*|viewcount|(section|part)[a-d]",
} as const;

const ROWS = {
  max: `${MAX}|marks?|points?|total(marks?|points?)`,
  topic: TOPIC,
  question: QUESTION,
  part: "(sub)?parts?",
  paper: "papers?|component",
  optional: "optional|options?|choice",
  text: "description|title|question(text|title|description)|subtopic",
  other: "ao|assessmentobjective|(non)?calc(ulator)?|difficulty|grade|level|type|tier|spec(ref)?|(answer)?key|section",
} as const;

const SUMMARY =
  /^((class|group|set|year|cohort|overall|national|school|question|grand|\d\w*) )*(averages?|avg|mean|median|mode|totals?|sum|count|facility|difficulty|percent(age)?|std ?dev|sd|standard deviation|highest|lowest|minimum|maximum|range|success rate|(number|no) (correct|right))( (mark|marks|score|percent|%|index|\d\w*|(per|for|of) .*))*$|^%/;

export type ColumnRole = keyof typeof COLUMNS;
export type RowRole = keyof typeof ROWS;

/** A label is short, and the patterns here then cannot run long. */
const LONGEST_LABEL = 60;
const words = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}%#]+/gu, " ")
    .trim();

function matcher<Role extends string>(patterns: Record<Role, string>): (text?: string) => Role | undefined {
  const compiled = Object.entries(patterns).map(([role, source]) => [role as Role, RegExp(`^(${source})$`)] as const);
  return (text = "") => {
    const plain = text.length > LONGEST_LABEL ? "" : words(text).replaceAll(" ", "");
    return compiled.find(([, pattern]) => pattern.test(plain))?.[0];
  };
}

const namedRole = matcher(COLUMNS);
export const rowRole: (text?: string) => RowRole | undefined = matcher(ROWS);

/** "4: Total cost (2 pts)" is a question, whatever words it holds; "Q4 total" is not. */
export function columnRole(heading = ""): ColumnRole | undefined {
  if (/^(grade|marks?|scores?) ?(\/|\(|out of)[^%]*$/i.test(heading)) return "total";
  return /^q? ?\d[\w.]{0,9}: |^q? ?\d[\w.]{0,9} (?!total|%)\D/i.test(heading) ? undefined : namedRole(heading);
}

export const namesStudents = (role?: ColumnRole): boolean =>
  ["id", "person", "name", "firstName", "lastName", "email"].includes(role ?? "");

export const isSummaryLabel = (text: string): boolean => text.length <= LONGEST_LABEL && SUMMARY.test(words(text));

/** `3a`, `Q. 12`, `Item07`, `P1 Q4`. */
export const looksLikeQuestion = (heading: string): boolean =>
  /^((paper|p) ?\d[fh]?[ _:.-]{0,3})?(question|item|task|problem|qu|qn|q)?[ ._#-]{0,2}\d/i.test(heading);

const MAX_IN_HEADING =
  /(?:[([] ?(?:max(?:imum)?[.:]? ?|out of |\/ ?)?([\d.,]{1,9}) ?(?:marks?|mks?|m|pts?|points?)? ?[)\]]|(?:\/|\bout of|\bmax[.:]?) ?([\d.,]{1,9})(?: marks?)?| ([\d.,]{1,9}) ?(?:marks?|pts?|points?))$/i;

/** `Q1 (3)`, `Q. 1 /0.79`, `3a [2 marks]`, and Gradescope's `1.2: Title (2.0 pts)`. */
export function parseQuestionHeading(heading: string): { id: string; max?: number; text?: string } {
  const match = MAX_IN_HEADING.exec(heading);
  const max = match?.index ? parseMark(match[1] ?? match[2] ?? match[3]) : undefined;
  const label = max === undefined ? heading : heading.slice(0, match?.index).replace(/ ?[,:-]? ?$/, "");
  const [, id = label, text] = /^(q? ?\d[\w.]{0,9}): (.+)$/i.exec(label) ?? [];
  return { id, max, text };
}
