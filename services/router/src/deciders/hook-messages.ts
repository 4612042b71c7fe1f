import type { DecisionRequest, DigestPart, TurnDigest } from "@turnpike/contracts/decision";
import { type Message, Role } from "@turnpike/contracts/message";
import { textOf, textPart } from "@turnpike/contracts/parts";

/** The texts that a decider would be shown, oldest first, as the messages that a `beforeModel` hook expects. */
export function messagesOf(request: DecisionRequest): Message[] {
  const messages: Message[] = [];
  mapTexts(request, (text, role) => {
    messages.push({ role, parts: [textPart(text)] });
    return text;
  });
  return messages;
}

/** Puts the texts that `messagesOf` extracted back into the request, after the hooks have possibly changed them. */
export function withMessages(request: DecisionRequest, messages: readonly Message[]): DecisionRequest {
  let next = 0;
  return mapTexts(request, () => textOf(messages[next++]?.parts));
}

function mapTexts(request: DecisionRequest, change: (text: string, role: Role) => string): DecisionRequest {
  const mapParts = (parts: readonly DigestPart[], role: Role) =>
    parts.map(({ kind }) => ({ kind: kind?.$case === "text" ? { ...kind, value: change(kind.value, role) } : kind }));
  const mapTurn = ({ user, steps, status }: TurnDigest) => ({
    user: mapParts(user, Role.USER),
    steps: steps.map(({ parts }) => ({ parts: mapParts(parts, Role.ASSISTANT) })),
    status,
  });
  return {
    ...request,
    earlierTurns: request.earlierTurns.map(mapTurn),
    lastStageTurns: request.lastStageTurns.map(mapTurn),
    latestUser: mapParts(request.latestUser, Role.USER),
  };
}
