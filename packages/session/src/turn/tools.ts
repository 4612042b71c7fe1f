import type { SessionState } from "@turnpike/contracts/state";
import type { Policy, Tool } from "../policy.ts";
import { callerToolsOf } from "./caller-tools.ts";

/** The tools of the running turn: the agent's own, then those of its caller. */
export function toolsOf({ turn }: SessionState, { tools }: Policy): readonly Tool[] {
  if (!turn?.callerTools.length) return tools;
  const isFree = (other: Tool) => !tools.some(({ definition }) => definition.name === other.definition.name);
  return [...tools, ...callerToolsOf(turn).filter(isFree)];
}
