/** The words that teachers and platforms put at the head of a column or the start of a row. */

const PERSON = "student|pupil|learner|candidate|cand|examinee|respondent|participant|user|person|child";
const MAX =
  "(max|maximum|possible|available)(possible|available)?(marks?|scores?|points?|pts)?(possible|available|perquestion)?|(total)?(marks?|points?)(available|possible|outof|perquestion)|(out|marked?out)of|fullmarks?|(question)?(worth|tariff)|marks?(scheme|allocation|allocated)|(max)?(punkte|punten|puntos)|bar[eè]me";
const TOPIC = "(main)?(topics?|skills?|strands?|domains?|objectives?|contents?)(area|name|tested|assessed)?";
const QUESTION = "(question|item|q|qu|qn)s?(id|no|num|number|name|ref|#)?";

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
  paper: "paper(no|number|name)?",
  other:
    "#|no|num|number|row|index|fold|.*%.*|.*percent(age|ile)?|pct|.*grade|.*(final|current)(score|points)|target.*|predicted.*|fft.*|cat4.*|ao\\d|rank|position|level|band|average|mean|gender|sex|age|dob|dateofbirth|year(group)?|pp|pupilpremium|fsm|send?|eal|ks2.*|attendance|comments?|notes?|feedback|date|completed|duration|timetaken|elapsedtime|institution|department|section(sis)?ids?|(n|numberof)(in)?correct|noresponse|submission(id|count)|lateness.*|viewcount|(section|part)[a-d]",
} as const;

const ROWS = {
  max: `${MAX}|marks?|points?|total(marks?|points?)`,
  topic: TOPIC,
  question: QUESTION,
  part: "(sub)?parts?",
  paper: "papers?|component",
  optional: "optional|options?|choice",
  text: "description|title|question(text|title|description)|subtopic",
  other:
    "ao|assessmentobjective|(non)?calc(ulator)?|difficulty|grade|level|type|tier|spec(ref)?|page(s|no|number)?|(answer)?key|section|.*(clip|video|code)s?(no|number)?|sparx|hegarty|mathswatch",
} as const;

const SUMMARY =
  /^((class|group|set|year|cohort|overall|national|school|question|grand|\d\w*) )*(averages?|avg|av|mean|median|mode|totals?|sum|count|facility|difficulty|percent(age)?|std ?dev|sd|standard deviation|highest|lowest|minimum|maximum|range|success rate|(number|no) (correct|right))( (mark|marks|score|percent|%|index|\d\w*|(per|for|of) .*))*$|^%|^(national|(no|number) (of|scoring|with|who) .*|st ?dev|.*\b(averages?|avg|boundar(y|ies))\b.*|example( student| pupil| name)?)$/;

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
  const aside =
    /^q? ?\d[\w.]{0,9} (comments?|notes?|feedback|answer|response|rag|rank|grade|max( marks?)?|out of)$/i.exec(heading);
  if (aside) return namedRole(aside[1]) ?? "other";
  return /^q? ?\d[\w.]{0,9}: |^q? ?\d[\w.]{0,9} (?!total|%)\D/i.test(heading) ? undefined : namedRole(heading);
}

export const namesStudents = (role?: ColumnRole): boolean =>
  ["id", "person", "name", "firstName", "lastName", "email"].includes(role ?? "");

export const isSummaryLabel = (text: string): boolean => text.length <= LONGEST_LABEL && SUMMARY.test(words(text));

/** What heads a table that stands beside or under the marks. */
export const headsSummary = (text = ""): boolean =>
  /^(grades?|key|topics?)\b|\b(boundar(y|ies)|summary|analysis)\b/i.test(text);

export const isAlsoAName = (label = ""): boolean => /^(max|min|mark)$/i.test(label);

/** `11A`, `Y10/Ma2`, `Set 3`, `Class: 11x1 (room 4)`. */
export const isClassName = (text = ""): boolean =>
  /\b(class|set|group|period)\b|^y?\d{1,2}[ /.-]?[a-z]{1,3}(\/[a-z]{1,3})?\d?($| [-–(])/i.test(text) &&
  !isSummaryLabel(text);

/** A paper's number, and its tier's letter, anywhere in a name or title. */
export const PAPER = /(?<![a-z])(?:paper|p)[ _-]?(\d)([fh])?(?![a-z\d])/i;
