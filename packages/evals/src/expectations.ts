import { isDeepStrictEqual } from "node:util";
import type { Part, ToolCall } from "@turnpike/contracts/message";
import { callsOf, textOf } from "@turnpike/contracts/parts";
import { isSameCall } from "@turnpike/contracts/same-call";
import type { Step } from "./steps.ts";

/** Says how an answer falls short of what its step expects, or returns undefined if it does not. */
export function unmetExpectation(
  { recorded, expect }: Step,
  answer: readonly Part[],
  ignoresArguments: boolean,
): string | undefined {
  const [calls, text] = [callsOf(answer), textOf(answer)];
  if (calls.length === 0 && text.trim() === "") return "The answer is empty.";
  const mismatch = recorded && mismatchOf(callsOf(recorded), calls, ignoresArguments);
  if (mismatch) return mismatch;
  const said = folded(text);
  const lacking = expect?.contains.find((words) => !said.includes(folded(words)));
  if (lacking !== undefined) return `It does not say ${JSON.stringify(lacking)}.`;
  const unwanted = expect?.excludes.find((words) => said.includes(folded(words)));
  return unwanted === undefined ? undefined : `It says ${JSON.stringify(unwanted)}.`;
}

/** The calls of one step may come in any order. */
function mismatchOf(recorded: ToolCall[], calls: ToolCall[], ignoresArguments: boolean): string | undefined {
  const namesOf = (some: ToolCall[]) => some.map(({ name }) => name).sort();
  const [wanted, given] = [namesOf(recorded), namesOf(calls)];
  if (!isDeepStrictEqual(wanted, given)) {
    return `It calls ${given.join(", ") || "no tool"}, and the recording calls ${wanted.join(", ") || "no tool"}.`;
  }
  if (ignoresArguments) return undefined;
  const unmatched = [...calls];
  for (const call of recorded) {
    const at = unmatched.findIndex((other) => isSameCall(call, other));
    if (at < 0) return `It calls ${call.name} with other arguments than the recording does.`;
    unmatched.splice(at, 1);
  }
  return undefined;
}

function folded(text: string): string {
  return text.normalize("NFKC").toLowerCase();
}
