import type { Agent } from "@turnpike/config";
import { clock } from "./clock.ts";
import type { BuiltInTool } from "./tool.ts";

const BUILT_IN = [clock];

/** The tools that an agent is allowed. A name that ends in `*` allows all that start with it. */
export function toolsOf({ tools: { allow } }: Pick<Agent, "tools">): BuiltInTool[] {
  return BUILT_IN.filter(({ definition: { name } }) =>
    allow.some((pattern) => (pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern)),
  );
}
