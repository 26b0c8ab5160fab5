import { describe, expect, test } from "vitest";
import { readAttempts } from "../../../formats/logs/read.ts";
import { read, steps } from "./support.ts";

describe("the OECD's layout", () => {
  const logs = `"cnt","schoolid","StIDStd","event","time","event_number","event_type","fuel_setting","speed_value","plan_state"
"AAA","0000002","00001","START_ITEM   ",50.5,1,"NULL   ","NULL  ","NULL  ","NULL  "
"AAA","0000002","00001","ACER_EVENT   ",60.2,2,"apply  ","-1    ","27    ","NULL  "
"AAA","0000002","00001","ACER_EVENT   ",60.1,3,"Plan   ","NULL  ","NULL  ","'0010 "
"AAA","0000002","00001","ACER_EVENT   ",60.2,4,"Plan   ","NULL  ","NULL  ","'0010 "
"AAA","","","START_ITEM   ",1,1,"NULL   ","NULL  ","NULL  ","NULL  "
"BBB","0000002","00001","START_ITEM   ",7,1,"NULL   ","NULL  ","NULL  ","NULL  "`;
  const outcomes = "CNT,SCHOOLID,StIDStd,BOOKID,CP999Q01,PV1CPRO\nAAA,2,1,8,2,500.5\nBBB,2,1,3,8,400\nBBB,2,2,3,,450";

  test("is read with no options", async () => {
    const { attempts } = await read({ logs, outcomes });
    expect(attempts.map(({ student, marks }) => [student, marks])).toEqual([
      ["AAA000000200001", { CP999Q01: 2 }],
      ["BBB000000200001", undefined],
    ]);
    expect(steps(attempts[0])).toEqual([
      "CP999Q01 START_ITEM 50.5",
      "CP999Q01 apply_-1 60.1",
      "CP999Q01 Plan_0010 60.2",
      "CP999Q01 Plan_0010 60.2",
    ]);
  });

  test("takes ability and group from named columns, and leaves out students who were not given the item", async () => {
    const { attempts } = await read({ logs, outcomes }, { columns: { ability: "PV1CPRO", group: "cnt" } });
    expect(attempts.map(({ ability, group }) => [ability, group])).toEqual([
      [500.5, "AAA"],
      [400, "BBB"],
    ]);
  });

  test("takes the item from the file's name or from the model", async () => {
    const named = await readAttempts({ logs: { name: "logs/CBA_cp998q02_logs12.csv", content: Buffer.from(logs) } });
    const scored = await read({ logs }, { modelItems: ["CP999Q01"] });
    expect([named, scored].map(({ attempts }) => attempts[0].events[0].item)).toEqual(["CP998Q02", "CP999Q01"]);
  });
});

describe("NAEP's layout", () => {
  const HEADER = "STUDENTID,Block,AccessionNumber,ItemType,Observable,ExtendedInfo,EventTime";
  const at = (seconds) => new Date(Date.UTC(2017, 1, 9, 14, 0, seconds)).toISOString().replace("T", " ").slice(0, -1);
  const studentRows = (id, secondsInB) => [
    `${id},A,D1,Directions,Enter Item,,${at(0)}`,
    `${id},A,VH1,MatchMS ,Enter Item,,${at(10)}`,
    `${id},A,VH1,MatchMS ,DropChoice,"[{""source"": ""1"", ""target"": 2}]",${at(20)}`,
    `${id},A,VH1,MatchMS ,DropChoice,"[{""source"": ""1"", ""target"": 2}]",${at(20)}`,
    `${id},A,VH1,MatchMS ,Next,,`,
    `${id},A,BlockRev,BlockReview,Enter Item,,${at(40)}`,
    ...secondsInB.flatMap((seconds, item) => [
      `${id},B,VH${7 + item},MCSS,Enter Item,,${at(2000 + 200 * item)}`,
      `${id},B,VH${7 + item},MCSS,Exit Item,,${at(2000 + 200 * item + seconds)}`,
    ]),
  ];
  const blocks = [[2, 60], [60], [], ...Array(40).fill([60, 60])];
  const logs = [HEADER, ...blocks.flatMap((seconds, id) => studentRows(id, seconds))].join("\n");
  const labels = ({ attempts }) => attempts.slice(0, 4).map(({ efficient, inefficiency }) => [efficient, inefficiency]);

  test("keeps block A's questions, and when the clock started", async () => {
    const [attempt] = (await read({ logs })).attempts;
    expect(steps(attempt)).toEqual(["VH1 Enter Item 10", "VH1 DropChoice 20", "VH1 Next 20"]);
    expect([attempt.startTime, attempt.events[0].itemType]).toEqual([0, "MatchMS"]);
  });

  test("derives the label from block B", async () => {
    expect(labels(await read({ logs }))).toEqual([
      [false, "tooFast"],
      [false, "tooSlow"],
      [undefined, undefined],
      [true, undefined],
    ]);
  });

  test("prefers a label that is given", async () => {
    const outcomes = "STUDENTID,EfficientlyCompletedBlockB\n0,True\n1,False\n2,False";
    expect(labels(await read({ logs, outcomes }))).toEqual([
      [true, undefined],
      [false, "tooSlow"],
      [false, undefined],
      [true, undefined],
    ]);
  });
});
