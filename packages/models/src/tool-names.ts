import { hash } from "node:crypto";
import type { ToolDefinition } from "@turnpike/contracts/message";

const digest = (text: string, length: number) => hash("sha256", text, "hex").slice(0, length);

/** A tool's name for a protocol without namespaces: at most 64 letters, digits, hyphens and underscores. */
export function flatName({ name, namespace }: { name: string; namespace?: string | undefined }): string {
  const joined = namespace ? `${namespace}__${name}` : name;
  if (/^[\w-]{1,64}$/.test(joined)) return joined;
  return `${joined.replace(/[^\w-]/g, "_").slice(0, 55)}_${digest(joined, 8)}`;
}

/** `id` if the provider accepts it, else a stand-in that is the same on every request, so the prompt cache holds. */
export function acceptedId(id: string, accepted: RegExp): string {
  return accepted.test(id) ? id : hash("sha256", id, "base64").replace(/\W/g, "").slice(0, 9);
}

const schemas = new WeakMap<ToolDefinition, object>();
const freeText = { type: "object", properties: { input: { type: "string" } }, required: ["input"] };

/** A tool as a plain function. A custom tool becomes one with a single text argument, and its grammar is described. */
export function asFunction(tool: ToolDefinition): { name: string; description: string; schema: object } {
  const name = flatName(tool);
  if (tool.customFormat === undefined) return { name, description: tool.description, schema: schemaOf(tool) };
  const { syntax, definition } = JSON.parse(tool.customFormat);
  const grammar = definition ? `\n\nThe input must match this ${syntax} grammar:\n${definition}` : "";
  return { name, description: tool.description + grammar, schema: freeText };
}

export function schemaOf(tool: ToolDefinition): object {
  const schema = schemas.get(tool) ?? { type: "object", properties: {}, ...JSON.parse(tool.parameters || "{}") };
  schemas.set(tool, schema);
  return schema;
}

/** The arguments of a call as an object, or undefined if the model wrote something else. */
export function parseArguments(text: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text);
    return value?.constructor === Object ? value : undefined;
  } catch {
    return undefined;
  }
}
