/** Walks a synthesised state machine, for the states and fields that ours uses. Its expressions run in real JSONata. */
import jsonata from "jsonata";
import type { Json } from "./template.ts";

/** Performs a Task state, given its resource and its evaluated arguments. */
export type Perform = (resource: string, parameters: Json) => Promise<Json>;

export async function execute(machine: Json, executionInput: Json, perform: Perform): Promise<Json> {
  const context = { Execution: { Input: executionInput } };
  let [name, input] = [machine.StartAt, executionInput];
  while (name) {
    const state = machine.States[name];
    const states = { input, context };
    if (state.Type === "Fail") throw new Error(`The execution failed at ${name}.`, { cause: input });
    if (state.Type === "Choice") {
      const met = await Promise.all(state.Choices.map(({ Condition }: Json) => evaluate(Condition, states)));
      name = state.Choices[met.indexOf(true)]?.Next ?? state.Default;
      continue;
    }
    try {
      const result = await (state.Type === "Map" ? runMap : runTask)(state, states, perform);
      [name, input] = [state.Next, await evaluate(state.Output, { ...states, result })];
    } catch (error) {
      if (!state.Catch) throw error;
      [name, input] = [state.Catch[0].Next, { Cause: String(error) }];
    }
  }
  return input;
}

async function runTask(state: Json, states: Json, perform: Perform): Promise<Json> {
  const parameters = await evaluate(state.Arguments, states);
  const retries = state.Retry?.find(({ ErrorEquals }: Json) => ErrorEquals.includes("States.ALL"))?.MaxAttempts ?? 0;
  for (let tries = 0; ; tries++) {
    try {
      return await perform(state.Resource, parameters);
    } catch (error) {
      if (tries >= retries) throw error;
    }
  }
}

/** Each item is an execution of its own, as in a Distributed Map, and sees only what the selector gives it. */
async function runMap(state: Json, states: Json, perform: Perform): Promise<Json[]> {
  const outputs: Json[] = [];
  for (const Value of await evaluate(state.Items, states)) {
    const context = { ...states.context, Map: { Item: { Value } } };
    outputs.push(
      await execute(state.ItemProcessor, await evaluate(state.ItemSelector, { ...states, context }), perform),
    );
  }
  return outputs;
}

async function evaluate(template: Json, states: Json): Promise<Json> {
  if (typeof template === "string" && template.startsWith("{%")) {
    const value = await jsonata(template.slice(2, -2)).evaluate({}, { states });
    if (value === undefined) throw new Error(`${template} has no value, which Step Functions refuses.`);
    return JSON.parse(JSON.stringify(value));
  }
  if (typeof template !== "object" || template === null) return template;
  const values = await Promise.all(Object.values(template).map((part) => evaluate(part, states)));
  return Array.isArray(template) ? values : Object.fromEntries(Object.keys(template).map((key, i) => [key, values[i]]));
}
