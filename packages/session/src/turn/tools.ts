import type { SessionState } from "@turnpike/contracts/state";
import type { Policy, Tool } from "../policy.ts";
import { isTaskTool } from "../tasks/tools.ts";
import { callerToolsOf } from "./caller-tools.ts";

/** The tools of the running turn: the agent's own, then those of its caller. A worker cannot delegate. */
export function toolsOf({ turn, task }: SessionState, { tools }: Policy): readonly Tool[] {
  if (task) return tools.filter(({ definition }) => !isTaskTool(definition.name));
  if (!turn?.callerTools.length) return tools;
  const isFree = (other: Tool) => !tools.some(({ definition }) => definition.name === other.definition.name);
  return [...tools, ...callerToolsOf(turn).filter(isFree)];
}
