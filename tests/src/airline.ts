import { readFileSync } from "node:fs";
import type { FakeReply, FakeRequest } from "@turnpike/testkit/fake-provider";

interface Recorded {
  readonly role: string;
  readonly content: string | null;
  readonly tool_calls?: { function: { name: string; arguments: string } }[];
}

/** The rule whose absence from the system prompt makes the scripted model go wrong. */
export const LOOKUP_RULE = "Look a reservation up before you discuss it.";

/** Identifies a point of a conversation by all that was said up to it. */
const keyOf = (texts: (string | null)[]) => texts.map((text) => text?.trim() ?? "").join("\n");

/**
 * A scripted model that knows the conversations in a file of chats. It answers as the recording does only if it is sent
 * the recorded history and is offered the tool. It looks up reservations only if its system prompt has `LOOKUP_RULE`.
 */
export function recordedModel(file: string): (request: FakeRequest) => FakeReply | string {
  const answers = new Map<string, Recorded>();
  for (const line of readFileSync(file, "utf8").trim().split("\n")) {
    const said = (JSON.parse(line).messages as Recorded[]).filter(({ role }) => role !== "system");
    for (const [index, message] of said.entries()) {
      if (message.role === "assistant") answers.set(keyOf(said.slice(0, index).map(({ content }) => content)), message);
    }
  }
  return ({ messages: [system, ...said], tools }) => {
    const answer = answers.get(keyOf(said.map(({ text }) => text)));
    const toolCalls = answer?.tool_calls?.map((call) => call.function) ?? [];
    if (!answer || toolCalls.some(({ name }) => !tools.includes(name))) return "I am lost.";
    const skipsLookup = toolCalls[0]?.name === "get_reservation_details" && !system?.text.includes(LOOKUP_RULE);
    return skipsLookup ? "That should be fine." : { text: answer.content ?? undefined, toolCalls };
  };
}
