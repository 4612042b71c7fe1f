import { type Message, type Part, Role } from "@turnpike/contracts/message";
import { textOf, textPart } from "@turnpike/contracts/parts";

const [REMINDER, REMINDER_END] = ["<system-reminder>", "</system-reminder>"];

/** Matches the start of the texts that Codex and Claude Code insert as user messages. */
const INJECTED =
  /^\s{0,8}(<(environment_context|user_instructions|turn_aborted|subagent_notification|skill|local-command-\w+|ide_\w+)>|# AGENTS\.md instructions)/;

/** The assistant message that Claude Code inserts when it resumes a turn that had no answer. */
const PLACEHOLDER_ANSWER = "No response requested.";

/** Returns what the user, the model and the tools said, without the system prompt or text that the client inserted. */
export function conversationOf(messages: readonly Message[]): Message[] {
  const conversation: Message[] = [];
  for (const message of messages) {
    if (
      message.role === Role.SYSTEM ||
      (message.role === Role.ASSISTANT && textOf(message.parts) === PLACEHOLDER_ANSWER)
    )
      continue;
    const parts = message.role === Role.USER ? message.parts.flatMap(ownWords) : message.parts;
    if (parts.length > 0 || message.role !== Role.USER) conversation.push({ role: message.role, parts });
  }
  return conversation;
}

function ownWords(part: Part): Part | [] {
  if (part.kind?.$case !== "text") return part;
  const text = part.kind.value;
  if (INJECTED.test(text)) return [];
  let words = "";
  let from = 0;
  for (let start = text.indexOf(REMINDER); start >= 0; start = text.indexOf(REMINDER, from)) {
    const end = text.indexOf(REMINDER_END, start);
    if (end < 0) break;
    words += text.slice(from, start);
    from = end + REMINDER_END.length;
  }
  if (from === 0) return part;
  words = (words + text.slice(from)).trim();
  return words ? textPart(words) : [];
}
