import type { ToolDefinition } from "@turnpike/contracts/message";
import type { Fields } from "./fields.ts";
import type { ClientPrompt, ClientProtocol, HttpProblem } from "./protocol.ts";

// What Chat Completions and Responses have in common. Chat nests an object's details under the name of its type.

type DetailsOf = (typed: Fields, type: string) => Fields;

/** These fields affect billing, caching or tracking at OpenAI, but not the answer. */
export const BOOKKEEPING = [
  "store",
  "metadata",
  "user",
  "safety_identifier",
  "service_tier",
  "prompt_cache_key",
  "prompt_cache_retention",
  "stream_options",
];

export function readTool(tool: Fields, detailsOf: DetailsOf): ToolDefinition | [] {
  const type = tool.text("type");
  if (type !== "function" && type !== "custom") return tool.untranslatable(`the provider's own tool "${type}"`);
  const details = detailsOf(tool, type);
  const named = { name: details.text("name"), description: details.optionalText("description") ?? "" };
  if (type === "function") {
    return { ...named, parameters: details.serialised("parameters"), strict: details.flag("strict") };
  }
  const format = details.optionalChild("format");
  const grammar = format?.text("type") === "grammar" ? detailsOf(format, "grammar") : undefined;
  const written = grammar && { syntax: grammar.text("syntax"), definition: grammar.text("definition") };
  return { ...named, parameters: "", customFormat: JSON.stringify({ type: grammar ? "grammar" : "text", ...written }) };
}

export function readToolChoice(body: Fields, detailsOf: DetailsOf): ClientPrompt["toolChoice"] {
  const given = body.json.tool_choice ?? undefined;
  if (given === undefined || given === "auto" || given === "none" || given === "required") return given;
  const choice = body.child("tool_choice");
  const type = choice.text("type");
  if (type !== "function" && type !== "custom") return void body.untranslatable(`the tool choice "${type}"`);
  const details = detailsOf(choice, type);
  return { name: details.text("name"), namespace: details.optionalText("namespace") };
}

export function readFormat(format: Fields | undefined, detailsOf: DetailsOf): ClientPrompt["output"] {
  const type = format?.text("type");
  if (!format || type === "text") return undefined;
  if (type === "json_object") return {};
  if (type !== "json_schema") return void format.untranslatable(`the output format "${type}"`);
  const details = detailsOf(format, type);
  const schema = details.optionalChild("schema")?.json;
  return { schema, name: details.optionalText("name"), strict: details.flag("strict") };
}

const ERROR_TYPES: Record<number, string> = {
  401: "authentication_error",
  402: "insufficient_quota",
  403: "permission_error",
  429: "rate_limit_error",
};

export function errorObject({ status, code, message }: HttpProblem): object {
  const type = ERROR_TYPES[status] ?? (status < 500 ? "invalid_request_error" : "server_error");
  return { message, type, param: null, code };
}

export const openAi: Pick<ClientProtocol, "keepAlive" | "error" | "overflow"> = {
  keepAlive: ": keep-alive\n\n",
  error: (problem) => ({ status: problem.status, body: { error: errorObject(problem) } }),
  overflow: (tokens, limit) =>
    `This model's maximum context length is ${limit} tokens, and the request has about ${tokens}.`,
};
