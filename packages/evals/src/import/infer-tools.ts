import { CallerTool } from "@turnpike/contracts/caller_tool";
import type { EvalConversation } from "@turnpike/contracts/eval_service";
import { callsOf, parseArguments } from "@turnpike/contracts/parts";

/** Arguments that are nested more deeply than this are described only by their type. */
const MAX_DEPTH = 4;
/** An object with more keys than this is a map, whose keys are data. */
const MAX_PROPERTIES = 32;
const TOOL_NAME = /^[\w-]{1,64}$/;

/**
 * Makes a definition for each tool that the recordings call without defining any. It looks at all of them together,
 * because offering a conversation only the tools that it goes on to call would give its answers away.
 */
export function inferTools(conversations: readonly EvalConversation[]): CallerTool[] {
  const calls = conversations
    .filter(({ tools }) => tools.length === 0)
    .flatMap(({ nodes }) => nodes.flatMap(({ message }) => callsOf(message?.parts)))
    .filter(({ name }) => TOOL_NAME.test(name));
  return [...Map.groupBy(calls, ({ name }) => name)]
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([name, ofTool]) => {
      const schema = schemaOf(
        ofTool.map((call) => parseArguments(call) ?? {}),
        0,
      );
      return CallerTool.create({ name, description: name.replace(/[_-]+/g, " "), parameters: JSON.stringify(schema) });
    });
}

/** A JSON Schema that fits these values. It holds their keys and types, and none of the values themselves. */
function schemaOf(values: readonly unknown[], depth: number): object {
  const present = values.filter((value) => value !== null);
  const [type, ...others] = new Set(present.map((value) => (Array.isArray(value) ? "array" : typeof value)));
  if (!type || others.length > 0) return {};
  if (type === "array") return { type, items: depth < MAX_DEPTH ? schemaOf(present.flat(), depth + 1) : {} };
  if (type !== "object" || depth >= MAX_DEPTH) return { type };
  const fields = Map.groupBy(
    present.flatMap((value) => Object.entries(value as object)),
    ([key]) => key,
  );
  if (fields.size > MAX_PROPERTIES) return { type };
  const properties = [...fields].map(([key, entries]) => {
    const given = entries.map(([, value]) => value);
    return [key, schemaOf(given, depth + 1)];
  });
  return { type, properties: Object.fromEntries(properties) };
}
