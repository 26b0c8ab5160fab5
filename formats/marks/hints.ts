/**
 * The English words that teachers and platforms put at the head of a column or the start of a row. They are hints: they
 * say what arithmetic cannot, such as which column is the class, and give way wherever the cells show otherwise.
 */
import type { RowRole } from "../../core/cohort/layout.ts";

const PERSON = "student|pupil|learner|candidate|cand|examinee|respondent|participant|user|person|child";
const MAX =
  "(max|maximum|possible|available)(possible|available)?(marks?|scores?|points?|pts)?(possible|available|perquestion)?|(total)?(marks?|points?)(available|possible|outof|perquestion)|(out|marked?out)of|fullmarks?|(question)?(worth|tariff)|marks?(scheme|allocation|allocated)";
const TOPIC = "(main)?(topics?|skills?|strands?|domains?|objectives?|contents?)(area|name|tested|assessed)?";
const QUESTION = "(question|item|problem|q|qu|qn)s?(id|no|num|number|name|ref|#)?";

const KEY = "(answer|scoring)?key|(correct|right)(answers?|options?|responses?)";

const COLUMNS = {
  id: `(${PERSON}|exam|admission|adm|roll|reg|registration|sis|sisuser|sislogin)(id|idnumber|no|num|number|ref|code|#)|id|idnumber|adno|sid|upn|uln|uci|username`,
  /** An id, or a name where another column holds ids. */
  person: `(${PERSON})s?`,
  name: `(${PERSON}|full|legal)?s?names?|(surname|lastname)(forename|firstname)|firstname(surname|lastname)`,
  firstName: "(preferred|legal)?((first|fore|given|christian)names?|first)|vorname|voornaam|pr[eé]nom",
  lastName: "(preferred|legal)?((last|sur|family)name|last)|nachname|achternaam",
  email: "e?mail(address)?",
  group: "(maths?|teaching)?(class|set|group)(es|s|name|code|id)?|sections?(names?)?",
  /** Stands for the class where there is no better column. */
  form: "form|reg|tutor|(tutor|reg|registration|form)group|teacher|school|cohort|period",
  tier: "tier(ofentry)?",
  attempt: "attempt(no|number|#)?",
  started: "started(on|at)?|submitted(at|on)?|submissiontime",
  state: "state|status",
  mark: "(raw|item|question)?(marks?|scores?|points?)(awarded|earned|scored|obtained)?|earnedpoints|correct",
  total: "(?!.*(%|percent)).*total.*|sum|raw|overall(score|mark)?|paper\\d[fh]?(marks?|score)?\\d*",
  max: MAX,
  topic: TOPIC,
  question: QUESTION,
  answer: "(student|chosen|selected)?(answer|response|option|choice)(given|chosen)?",
  key: KEY,
  paper: "paper(no|number|name)?",
  /** Counts the rows, unless it holds marks for the topic Number. */
  counter: "#|no|num|number|row|index",
  /** A subtotal beside questions, or a rubric's criterion where there are none. */
  objective: "ao\\d",
  other:
    "fold|.*%.*|.*percent(age|ile)?|pct|.*grade|.*(final|current)(score|points)|target.*|predicted.*|fft.*|cat4.*|rank|position|level|band|average|mean|gender|sex|age|dob|dateofbirth|year(group)?|pp|pupilpremium|fsm|send?|eal|ks2.*|attendance|comments?|notes?|feedback|date|(n|numberof)(in)?correct|noresponse|(section|part)[a-d]",
} as const;

const ROWS = {
  max: `${MAX}|marks?|points?|total(marks?|points?)`,
  topic: TOPIC,
  question: QUESTION,
  part: "(sub)?parts?",
  paper: "papers?|component",
  optional: "optional|options?|choice",
  text: "description|title|question(text|title|description)|subtopic",
  key: `${KEY}|answers?|solutions?`,
  ignore:
    "ao|assessmentobjective|(non)?calc(ulator)?|difficulty|grade|level|type|tier|spec(ref)?|page(s|no|number)?|section",
} satisfies Partial<Record<RowRole, string>>;

const SUMMARY =
  /^((class|group|set|year|cohort|overall|national|school|question|grand|\d\w*) )*(averages?|avg|av|mean|median|mode|totals?|sum|count|facility|difficulty|percent(age)?|std ?dev|sd|standard deviation|highest|lowest|minimum|maximum|range|success rate|(number|no) (correct|right))( (mark|marks|score|percent|%|index|\d\w*|(per|for|of) .*))*$|^%|^(national|(no|number) (of|scoring|with|who) .*|st ?dev|.*\b(averages?|avg|boundar(y|ies))\b.*|example( student| pupil| name)?)$/;

export type ColumnHint = keyof typeof COLUMNS;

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
export const rowHint: (text?: string) => RowRole | undefined = matcher(ROWS);

/** "4: Total cost (2 pts)" and "What is 15% of 80?" are questions, whatever words they hold; "Q4 total" is not. */
export function columnHint(whole = ""): ColumnHint | undefined {
  // Blackboard's settings, after a column's name, speak of a total whatever the column is.
  const heading = /\] ?\|\d+$/.test(whole) ? whole.slice(0, whole.lastIndexOf("[")) : whole;
  if (/( \S+){3}\?$/.test(heading)) return undefined;
  if (/^(grade|marks?|scores?) ?(\/|\(|out of)[^%]*$/i.test(heading)) return "total";
  // `Paper 1 80` is a total with its maximum, where `Paper 1_8` is a question.
  if (/^paper ?\d[fh]?[_.]\d+$/i.test(heading)) return undefined;
  if (/^q? ?\d[\w.]{0,9} (max( marks?)?|out of)$/i.test(heading)) return "max";
  return /^q? ?\d[\w.]{0,9}: |^q? ?\d[\w.]{0,9} (?!total|%)\D/i.test(heading) ? undefined : namedRole(heading);
}

export const namesStudents = (role?: string): boolean =>
  ["id", "person", "name", "firstName", "lastName", "email"].includes(role ?? "");

export const isSummaryLabel = (text: string): boolean => text.length <= LONGEST_LABEL && SUMMARY.test(words(text));

/** What heads a table that stands beside or under the marks. */
export const headsSummary = (text = ""): boolean =>
  /^(grades?|key|topics?)\b|\b(boundar(y|ies)|summary|analysis)\b/i.test(text);

export const isAlsoAName = (label = ""): boolean => /^(max|min|mark)$/i.test(label);

/** Many languages share the root. It begins names too, so the row must also bound the marks. */
export const suggestsMaximum = (label: string): boolean => /^(m[aá]x|maks|макс)|m[aá](x|ks)im/i.test(label);

/** `Total /80` claims to be this paper's total, where `Previous total` and `Paper 2` need not be. */
export const saysOnlyTotal = (heading: string): boolean =>
  /^((grand|overall|final|raw|earned|course|quiz|test|total|sum|scores?|marks?|points?|grade|out of|max|real|\d+)( |$))+$/.test(
    words(heading.replace(/(?<=[a-z])(?=[A-Z])/g, " ")).replace(" #", ""),
  );

/** Parts of a paper that go by a name among numbered questions. */
export const isUnnumberedQuestion = (heading: string): boolean =>
  /essay|writing|spag|qwc|bonus|extension|challenge/i.test(heading);

/** No cell can show what a program means by an empty one. */
export function platformBlanks(headings: readonly string[]): "zero" | "missing" | undefined {
  // Moodle and Google Forms give no marks for a question that was left.
  if (headings.some((heading) => /^\p{L}\.? ?\d+ \/\d+[.,]\d\d$| \[Score\]$/u.test(heading))) return "zero";
  // In Canvas and Gradescope it was not drawn for the student, or is not graded yet.
  return headings.some((heading) => /^(n.correct|submission.id|sis.(user|login).id)$/i.test(heading))
    ? "missing"
    : undefined;
}

/** `11A`, `Y10/Ma2`, `Set 3`, `Class: 11x1 (room 4)`. */
export const isClassName = (text = ""): boolean =>
  /\b(class|set|group|period)\b|^y?\d{1,2}[ /.-]?[a-z]{1,3}(\/[a-z]{1,3})?\d?($| [-–(])/i.test(text) &&
  !isSummaryLabel(text);

/** A paper's number, and its tier's letter, anywhere in a name or title. */
export const PAPER = /(?<![a-z])(?:paper|p)[ _-]?(\d)([fh])?(?![a-z\d])/i;
