import type { ToolDefinition } from "@turnpike/contracts/message";
import type { Fields } from "../fields.ts";
import { once } from "../once.ts";
import { cacheOf } from "../parts.ts";
import type { ClientPrompt } from "../protocol.ts";
import { readMessages } from "./messages.ts";

const UNTRANSLATABLE = ["top_k", "mcp_servers", "container"];

export const understood = new Set([
  ...["model", "stream", "system", "messages", "tools", "tool_choice", "max_tokens", "temperature", "top_p"],
  ...["stop_sequences", "thinking", "output_config", "output_format", "metadata", "service_tier"],
  ...UNTRANSLATABLE,
]);

export function read(body: Fields): ClientPrompt {
  for (const name of UNTRANSLATABLE) if (body.json[name]) body.untranslatable(`"${name}"`);
  const referenced = new Set<string>();
  const messages = readMessages(body, referenced);
  const choice = body.optionalChild("tool_choice");
  const config = body.optionalChild("output_config");
  const format = config?.optionalChild("format") ?? body.optionalChild("output_format");
  return {
    messages,
    tools: body.list("tools").flatMap((tool) => readTool(tool, referenced)),
    toolChoice: choice && readChoice(choice),
    parallelToolCalls: choice?.flag("disable_parallel_tool_use") ? false : undefined,
    maxTokens: body.count("max_tokens"),
    output: format && { schema: format.child("schema").json },
    temperature: body.number("temperature"),
    topP: body.number("top_p"),
    stop: body.texts("stop_sequences"),
    reasoning: readEffort(body.optionalChild("thinking"), config?.optionalText("effort")),
  };
}

/** Reads a tool. A deferred tool is hidden from the model until a tool search has found it. */
function readTool(tool: Fields, referenced: ReadonlySet<string>): ToolDefinition | [] {
  const type = tool.optionalText("type") ?? "custom";
  if (type !== "custom") return tool.untranslatable(`the provider's own tool "${type}"`);
  return tool.flag("defer_loading") && !referenced.has(tool.text("name")) ? [] : definitionOf(tool);
}

const definitionOf = once<ToolDefinition>((tool) => ({
  name: tool.text("name"),
  description: tool.optionalText("description") ?? "",
  parameters: tool.serialised("input_schema"),
  strict: tool.flag("strict"),
  cache: cacheOf(tool),
}));

function readChoice(choice: Fields): ClientPrompt["toolChoice"] {
  const type = choice.text("type");
  if (type === "auto" || type === "none") return type;
  if (type === "any") return "required";
  return type === "tool" ? { name: choice.text("name") } : choice.refuse("type", "one of auto, any, tool, none");
}

function readEffort(thinking: Fields | undefined, effort: string | undefined): string | undefined {
  if (!thinking || thinking.json.type === "disabled") return undefined;
  const budget = thinking.count("budget_tokens");
  if (effort || !budget) return effort;
  return budget <= 4096 ? "low" : budget <= 12_288 ? "medium" : "high";
}
