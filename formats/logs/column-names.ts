/** The usual names of each kind of column, as `normaliseColumnName` spells them, the likeliest first. */
import { normaliseColumnName } from "../table/table.ts";

const words = (text: string): string[] => text.split(" ");

export const USUAL_NAMES = {
  student: words("student studentid userid user learnerid learner candidateid candidate pupil"),
  attempt: words("attempt attemptid attemptnumber"),
  test: words("test testid"),
  item: words("item itemid question questionid accessionnumber problem problemid"),
  action: words("action observable eventtype event eventname actiontype"),
  time: words(
    "time timestamp eventtime datetime seconds times timeseconds timems timestampms servertimestamp clienttimestamp",
  ),
  order: words("order eventnumber sequence seq"),
  itemType: words("itemtype"),
  itemVersion: words("itemversion questionversion"),
  choice: words("choice"),
  block: words("block"),
  score: words("score mark correct marks points iscorrect resp"),
  ability: words("ability"),
  efficient: words("efficient efficientlycompletedblockb"),
  inefficiency: words("inefficiency"),
  group: words("group"),
  timeAllowance: words("timeallowance extratime"),
  timeLimit: words("timelimit timelimitminutes timelimitmins timelimitmin timelimitseconds timelimitsecs"),
  items: words("itemsgiven"),
  finished: words("finished"),
  adaptive: words("adaptive"),
  fold: words("fold"),
};

/** Those that mean something only in a table with a row for each answer. Times may have a unit after them. */
export const ANSWER_NAMES = {
  option: words("option choice selectedoption chosenoption selected chosen"),
  /** May hold the student's own words. */
  response: words("response answer useranswer studentanswer studentresponse"),
  key: words("key correctanswer correctoption correctresponse"),
  max: words("max maxscore maxmark maxmarks maxpoints outof"),
  duration: words("duration rt responsetime timespent timetaken elapsedtime elapsed latency timeontask timeonitem"),
  start: words("starttime start startedat started"),
  end: words("endtime end submittedat answeredat submitted"),
};

/** Names that a student's column has only where no other does, since they are also used for other things. */
export const FALLBACK_STUDENT_NAMES = words("id subjectid personid participantid participant username");

const UNIT_SUFFIX = /(ms|millis|milliseconds|s|secs?|seconds|mins?|minutes)$/;

/** `Time spent (ms)` is `timespent`. */
export const withoutUnit = (name: string): string => normaliseColumnName(name).replace(UNIT_SUFFIX, "");

/** The unit that a time column's heading gives, where that is not seconds. */
export function unitInName(name: string): "ms" | "minutes" | undefined {
  const plain = normaliseColumnName(name);
  const stem = "(^|time|stamp|elapsed|duration|rt|spent|taken|latency)";
  if (new RegExp(`${stem}(ms|millis|milliseconds)$`).test(plain)) return "ms";
  return new RegExp(`${stem}(mins?|minutes)$`).test(plain) ? "minutes" : undefined;
}

const RESERVED = new Set([...Object.values(USUAL_NAMES).flat(), "id", "total", "cnt", "schoolid", "stidstd"]);

/** Whether a reader would take a column with this heading for something other than a mark or a covariate. */
export const isReservedHeading = (name: string): boolean => RESERVED.has(normaliseColumnName(name));
