import { check } from "./dialect.ts";
import type { FakeMessage } from "./types.ts";

/** Checks that every tool call has a well-formed id and exactly one result, straight after the call's message. */
export function checkPairing(messages: readonly FakeMessage[], idPattern: RegExp): void {
  const open = new Set<string>();
  const checkClosed = () => check(open.size === 0, `These tool calls have no result: ${[...open].join(", ")}`);
  for (const { role, toolCalls, toolCallId = "" } of messages) {
    if (role === "tool") {
      check(open.delete(toolCallId), `The tool result ${toolCallId} answers no call of the message before it`);
      continue;
    }
    checkClosed();
    for (const { id } of toolCalls) {
      check(typeof id === "string" && idPattern.test(id), `The tool call id "${id}" does not match ${idPattern}`);
      check(!open.has(id), `The tool call id ${id} is used twice`);
      open.add(id);
    }
  }
  checkClosed();
}
