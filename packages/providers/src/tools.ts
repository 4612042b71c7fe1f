import { hash } from "node:crypto";
import type { ToolCall, ToolDefinition } from "@turnpike/contracts/message";
import { parseObject } from "@turnpike/contracts/parts";

/** A tool's name for a protocol without namespaces: at most 64 letters, digits, hyphens and underscores. */
export function flatName({ name, namespace }: { name: string; namespace?: string | undefined }): string {
  const joined = namespace ? `${namespace}__${name}` : name;
  if (/^[\w-]{1,64}$/.test(joined)) return joined;
  return `${joined.replace(/[^\w-]/g, "_").slice(0, 55)}_${hash("sha256", joined, "hex").slice(0, 8)}`;
}

const schemas = new WeakMap<ToolDefinition, object>();
const freeText = { type: "object", properties: { input: { type: "string" } }, required: ["input"] };

/** A tool as a plain function. A custom tool becomes one with a single text argument, and its grammar is described. */
export function asFunction(tool: ToolDefinition): { name: string; description: string; schema: object } {
  const name = flatName(tool);
  if (tool.customFormat !== undefined) {
    const { syntax, definition } = JSON.parse(tool.customFormat);
    const grammar = definition ? `\n\nThe input must match this ${syntax} grammar:\n${definition}` : "";
    return { name, description: tool.description + grammar, schema: freeText };
  }
  const schema = schemas.get(tool) ?? { type: "object", properties: {}, ...JSON.parse(tool.parameters || "{}") };
  schemas.set(tool, schema);
  return { name, description: tool.description, schema };
}

/** Providers reject a history whose arguments are not a JSON object, so free text or invalid JSON is wrapped in one. */
export function argumentsObject(call: ToolCall): object {
  return (!call.custom && parseObject(call.arguments || "{}")) || { input: call.arguments };
}

export function argumentsText(call: ToolCall): string {
  return !call.custom && parseObject(call.arguments) ? call.arguments : JSON.stringify(argumentsObject(call));
}
