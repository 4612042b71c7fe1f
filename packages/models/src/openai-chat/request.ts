import type { ToolDefinition } from "@turnpike/contracts/message";
import type { ModelRequest } from "../call.ts";
import { Inexpressible, type Json, type Settings } from "../protocol.ts";
import { asFunction, flatName } from "../tool-names.ts";
import { writeMessages } from "./messages.ts";

export function writeRequest(request: ModelRequest, settings: Settings): Json {
  const { endpoint, model } = settings.target;
  const { output, toolChoice, stop } = request;
  if (stop && stop.length > 4) throw new Inexpressible("more than four stop sequences");
  const body: Json = {
    model,
    messages: writeMessages(request.messages, settings),
    stream: true,
    // Mistral refuses fields that it does not know, and reports usage unasked.
    stream_options: endpoint.vendor === "mistral" ? undefined : { include_usage: true },
    temperature: request.temperature,
    top_p: request.topP,
    stop,
  };
  body[endpoint.maxTokensField] = settings.maxTokens;
  if (settings.reasoning) Object.assign(body, writeReasoning(settings));
  if (output) {
    const { schema, name = "output", strict } = output;
    body.response_format = schema
      ? { type: "json_schema", json_schema: { name, schema, strict } }
      : { type: "json_object" };
  }
  // Ollama ignores tool_choice, so the only way to forbid calls is to offer no tools.
  const ignoresChoice = endpoint.vendor === "ollama";
  if (request.tools.length === 0 || (ignoresChoice && toolChoice === "none")) return body;
  if (ignoresChoice && toolChoice && toolChoice !== "auto") throw new Inexpressible("a forced tool call");
  body.tools = request.tools.map(writeTool);
  body.tool_choice =
    typeof toolChoice === "object" ? { type: "function", function: { name: flatName(toolChoice) } } : toolChoice;
  body.parallel_tool_calls = request.parallelToolCalls;
  return body;
}

export function writeReasoning({ reasoning, target }: Settings): Json {
  const { vendor } = target.endpoint;
  if (vendor === "openrouter") return { reasoning: { effort: reasoning } };
  if (vendor === "deepseek" && reasoning === "none") return { thinking: { type: "disabled" } };
  return { reasoning_effort: reasoning };
}

function writeTool(tool: ToolDefinition): Json {
  const { name, description, schema } = asFunction(tool);
  return { type: "function", function: { name, description, parameters: schema, strict: tool.strict } };
}
