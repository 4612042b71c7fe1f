import type { Event } from "@turnpike/contracts/event";
import { Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { ownerFrom } from "@turnpike/contracts/owner";
import type { Session } from "@turnpike/contracts/session_view";
import { addAttempt, noSpend } from "./spend.ts";

export type EventKind = NonNullable<Event["kind"]>;

const NO_NODES: readonly Node[] = [];

/** The nodes that an event adds to the tree. Those of an activated branch are there already. */
export function nodesOf(kind: EventKind): readonly Node[] {
  if (kind.$case === "nodeAdded") return [kind.value];
  return kind.$case === "sessionImported" ? kind.value.nodes : NO_NODES;
}

export function evolveSession(session: Session, kind: EventKind): void {
  for (const node of nodesOf(kind)) {
    session.nodes++;
    if (session.agent) session.turns = Math.max(session.turns, node.turn);
    if (isFromUser(node)) session.userNodeId = node.id;
  }
  session.spend ??= noSpend();
  session.owner ??= ownerFrom(kind, session);
  switch (kind.$case) {
    case "sessionCreated":
      // Gateway requests that start together each create the session.
      if (!session.agent && !session.name && !session.conversation) Object.assign(session, kind.value);
      break;
    case "sessionLabelled":
      Object.assign(session, kind.value);
      break;
    case "nodeAdded":
      session.leafId = kind.value.id;
      break;
    case "sessionImported":
      session.leafId = kind.value.leafId;
      break;
    case "branchActivated":
      session.leafId = kind.value.branch?.leafId ?? "";
      session.userNodeId = kind.value.branch?.nodes.findLast(isFromUser)?.id ?? "";
      break;
    case "turnStarted":
      if (session.agent) session.turns = Math.max(session.turns, kind.value.turn);
      break;
    case "stageDecided":
      for (const attempt of kind.value.decision?.judgeAttempts ?? []) addAttempt(session.spend, attempt);
      if (session.agent) break;
      session.turns++;
      // The gateway's next request is other work, even if its text is not stored.
      session.userNodeId = "";
      break;
    case "modelCalled":
      for (const attempt of kind.value.attempts) addAttempt(session.spend, attempt);
      break;
  }
}

function isFromUser({ message }: Node): boolean {
  return message?.role === Role.USER;
}
