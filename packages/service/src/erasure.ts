import { Erased, ToolErasure } from "@turnpike/contracts/erasure";
import type { Procedure } from "@turnpike/log";

/** Only tool-executor can reach the workspaces. */
export const ERASE_TOOL_DATA: Procedure<ToolErasure, Erased> = {
  service: "tool-executor",
  name: "erase",
  request: ToolErasure,
  response: Erased,
};
