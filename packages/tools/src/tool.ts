import type { ToolDefinition } from "@turnpike/contracts/message";

export interface BuiltInTool {
  readonly definition: ToolDefinition;
  /** It changes nothing, so it may run beside others, and again after a crash. */
  readonly readOnly: true;
  run(signal: AbortSignal): Promise<string>;
}
