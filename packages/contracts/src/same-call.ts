import { isDeepStrictEqual } from "node:util";
import type { ToolCall } from "../gen/turnpike/v1/message.ts";
import { parseArguments } from "./parts.ts";

/** Longer arguments are compared as text, because they could be nested deeply enough to overflow the stack. */
const MAX_PARSED_LENGTH = 2000;
/** Two different numbers with this many digits may parse to the same one. */
const LONG_NUMBER = /[\d.]{16}/;

/** Whether two calls ask the same of the same tool, however their JSON is spaced and ordered. */
export function isSameCall(one: ToolCall, other: ToolCall): boolean {
  if (one.name !== other.name || one.namespace !== other.namespace) return false;
  if (one.arguments === other.arguments) return true;
  const parse = (call: ToolCall) =>
    call.custom || call.arguments.length > MAX_PARSED_LENGTH || LONG_NUMBER.test(call.arguments)
      ? undefined
      : parseArguments(call);
  const parsed = parse(one);
  return parsed !== undefined && isDeepStrictEqual(parsed, parse(other));
}
