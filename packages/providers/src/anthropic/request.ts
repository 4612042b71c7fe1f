import type { ToolDefinition } from "@turnpike/contracts/message";
import { cacheControl, withCacheMarkers } from "../cache-markers.ts";
import type { ModelRequest } from "../call.ts";
import { type CandidateSettings, type Json, UnsupportedContent } from "../protocol.ts";
import { asFunction, flatName } from "../tools.ts";
import { writeMessages } from "./messages.ts";
import { feasible, thinkingFor } from "./thinking.ts";

export function writeRequest(request: ModelRequest, settings: CandidateSettings): Json {
  const { tools, toolChoice, output, temperature = 1 } = request;
  const { target, maxTokens, reasoning } = settings;
  const { system, messages } = writeMessages(withCacheMarkers(request).messages, settings);
  const { effort, thinking: wanted } = thinkingFor(reasoning, target.model, maxTokens);
  const thinking = feasible(wanted, messages, maxTokens);
  const thinks = thinking !== undefined && thinking.type !== "disabled";
  const isForced = toolChoice === "required" || typeof toolChoice === "object";
  if (temperature > 1) throw new UnsupportedContent("a temperature above 1");
  if (thinks && temperature !== 1) throw new UnsupportedContent("a temperature together with reasoning");
  if (thinks && isForced) throw new UnsupportedContent("a forced tool call together with reasoning");
  if (output && !output.schema) throw new UnsupportedContent("JSON output without a schema");
  const format = output && { type: "json_schema", schema: output.schema };
  return {
    model: target.model,
    max_tokens: maxTokens,
    stream: true,
    system: system.length > 0 ? system : undefined,
    messages,
    tools: tools.length > 0 ? tools.map(writeTool) : undefined,
    tool_choice: tools.length > 0 ? writeChoice(request) : undefined,
    thinking,
    output_config: effort || format ? { effort, format } : undefined,
    // Both fields default to 1, and newer models reject a request that sets both.
    temperature: temperature === 1 ? undefined : temperature,
    top_p: request.topP === 1 ? undefined : request.topP,
    stop_sequences: request.stop,
  };
}

function writeTool(tool: ToolDefinition): Json {
  const { name, description, schema } = asFunction(tool);
  const strict = tool.strict || undefined;
  return { name, description, input_schema: schema, strict, cache_control: cacheControl(tool.cache) };
}

function writeChoice({ toolChoice = "auto", parallelToolCalls }: ModelRequest): Json {
  if (toolChoice === "none") return { type: "none" };
  const disable_parallel_tool_use = parallelToolCalls === false || undefined;
  if (typeof toolChoice === "object") return { type: "tool", name: flatName(toolChoice), disable_parallel_tool_use };
  return { type: toolChoice === "required" ? "any" : "auto", disable_parallel_tool_use };
}
