import type { SessionState } from "@turnpike/contracts/state";
import type { ToolPolicy } from "../policy.ts";
import { isTaskTool } from "../tasks/tools.ts";
import { callerToolsOf } from "./caller-tools.ts";

type Defined = Pick<ToolPolicy, "definition">;

/** Some providers accept no more tools than this. */
const MAX_TOOLS = 128;

/** The tools of the running turn: the agent's own, then those of its caller. A worker cannot delegate. */
export function toolsOf<Tool extends Defined>(
  { turn, task }: SessionState,
  { tools, readResult }: { readonly tools: readonly Tool[]; readonly readResult?: Tool | undefined },
): readonly (Tool | ToolPolicy)[] {
  if (task) return tools.filter(({ definition }) => !isTaskTool(definition.name));
  if (!turn?.callerTools.length) return tools;
  const all = joined<Tool | ToolPolicy>(tools, callerToolsOf(turn));
  return readResult && all.length < MAX_TOOLS ? joined(all, [readResult]) : all;
}

/** Joins two lists of tools. If two tools have the same name, the first one wins. */
function joined<Tool extends Defined>(tools: readonly Tool[], more: readonly Tool[]): Tool[] {
  const isFree = (other: Tool) => !tools.some(({ definition }) => definition.name === other.definition.name);
  return [...tools, ...more.filter(isFree)];
}
