import { describeError } from "@turnpike/contracts/error";
import type { ToolCall, ToolResult } from "@turnpike/contracts/message";
import { textResult } from "@turnpike/contracts/parts";
import { toolsOf } from "@turnpike/tools";

/** Whatever goes wrong becomes a result that the model can read. */
export async function execute(
  agent: Parameters<typeof toolsOf>[0] | undefined,
  call: ToolCall,
  signal: AbortSignal,
): Promise<ToolResult> {
  const tool = agent && toolsOf(agent).find(({ definition }) => definition.name === call.name);
  if (!tool) return textResult(call.id, `This agent may not use ${JSON.stringify(call.name)}.`, true);
  try {
    return textResult(call.id, await tool.run(signal), false);
  } catch (error) {
    return textResult(call.id, `The tool failed: ${describeError(error)}`, true);
  }
}
