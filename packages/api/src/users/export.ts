import { pairingsOfUsers } from "@turnpike/chat";
import type { Inbound } from "@turnpike/contracts/inbound";
import type { Part } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { textPart } from "@turnpike/contracts/parts";
import { Session } from "@turnpike/contracts/session_view";
import type { UserRecord } from "@turnpike/contracts/user_service";
import { recordsOf } from "@turnpike/evals";
import { type Bus, isErasedSince, lastAdmitted, pairsOf } from "@turnpike/event-store";
import type { EndUser, UserSession } from "@turnpike/projections";
import { tombstonesAfter } from "@turnpike/service-kit";
import { isResultBlob, memoriesOfUser } from "@turnpike/tools";
import type { ApiContext } from "../context.ts";
import { blobChunks, blobsIn, workspaceChunks } from "./files.ts";
import { sessionsOf, waitingMessagesOf } from "./find.ts";
import { type Writing, WritingsReader } from "./writings.ts";

type Kind = NonNullable<UserRecord["kind"]>;

/** Streams what is held about a user. It reads one commit or file at a time, and keeps only the sessions' ids. */
export async function* exportUser(api: ApiContext, user: EndUser): AsyncGenerator<UserRecord> {
  const { bus } = api.context;
  const { tenant, names } = user;
  for await (const { address, sequence, message } of waitingMessagesOf(api, user)) {
    // A message that is already in the log is exported with its session.
    if (sequence <= (await lastAdmitted(api.context.bus, address))) continue;
    const { sessionId } = address;
    const parts = partsOf(message);
    if (parts.length > 0) yield { sessionId, kind: { $case: "remark", value: { kind: "waiting", timeMs: 0, parts } } };
    for (const name of blobsIn(parts)) {
      for await (const value of blobChunks(bus, address, name)) yield { sessionId, kind: { $case: "file", value } };
    }
  }
  const sessionIds: string[] = [];
  for await (const found of sessionsOf(api, user)) {
    const sessionId = found.session.id;
    if (!found.isShared) sessionIds.push(sessionId);
    for await (const kind of exportSession(bus, user, found)) yield { sessionId, kind };
  }
  for (const name of names) {
    for await (const kind of recordsOf(bus, { tenant, user: name })) yield { sessionId: "", kind };
    // The memories that name only their session come with the first name, so that they come once.
    for (const value of await memoriesOfUser(bus, { tenant, user: name, sessionIds: sessionIds.splice(0) })) {
      yield { sessionId: value.sessionId, kind: { $case: "memory", value } };
    }
  }
  for (const value of await pairingsOfUsers(bus, tenant, names))
    yield { sessionId: "", kind: { $case: "pairing", value } };
  for (const value of (await api.projections.userUsage(user)).rows)
    yield { sessionId: "", kind: { $case: "usage", value } };
}

async function* exportSession(bus: Bus, user: EndUser, found: UserSession): AsyncGenerator<Kind> {
  const { session, sequence, isShared } = found;
  const { id, agent, conversation } = session;
  const address = { tenant: user.tenant, sessionId: id };
  yield isShared
    ? { $case: "sharedSession", value: Session.create({ id, agent, conversation }) }
    : { $case: "session", value: session };

  // What is before the newest tombstone belongs to an earlier session of the same name.
  let start = 0;
  for await (const tombstone of tombstonesAfter(bus, address, 0)) {
    if (tombstone.sequence < sequence) start = tombstone.sequence;
  }
  const blobs = new Set<string>();
  for await (const writing of writingsOf(bus, user, found, start)) {
    yield writing;
    const parts = writing.$case === "node" ? writing.value.message?.parts : writing.value.parts;
    for (const name of blobsIn(parts ?? [])) blobs.add(name);
  }
  if (!isShared) for await (const value of pairsOf(bus.nats, address, start, sequence)) yield { $case: "pair", value };
  // After an erasure, the session's name and so its files may be somebody else's.
  if (await isErasedSince(bus.nats, address, sequence)) return;
  if (!isShared) yield* recordsOf(bus, address);
  const hasTools = !isShared && agent !== "";
  if (hasTools) for (const name of (await bus.blobs.namesOf(address)).filter(isResultBlob)) blobs.add(name);
  for (const name of blobs) for await (const value of blobChunks(bus, address, name)) yield { $case: "file", value };
  if (hasTools) for await (const value of workspaceChunks(bus, address)) yield { $case: "file", value };
}

/** Reads only the commits that `found` describes, because others may have joined the session since. */
async function* writingsOf(bus: Bus, user: EndUser, found: UserSession, start: number): AsyncGenerator<Writing> {
  const address = { tenant: user.tenant, sessionId: found.session.id };
  const reader = new WritingsReader(user.names, found);
  for await (const stored of bus.log.forwards(address, start)) {
    if (stored.sequence > found.sequence) break;
    // A commit whose body is lost is no longer held.
    if ("commit" in stored) yield* reader.read(stored.commit);
  }
  yield* reader.stillWaiting();
}

function partsOf({ action }: Inbound): Part[] {
  const ofNodes = (nodes: Node[] = []) => nodes.flatMap(({ message }) => message?.parts ?? []);
  if (action?.$case === "import") return ofNodes(action.value.nodes);
  if (action?.$case === "say") return [...ofNodes(action.value.history?.nodes), ...action.value.parts];
  // An agent writes a task's text from its whole conversation, which may be a group's.
  return action?.$case === "assignment" && !action.value.task?.delegatedBy ? [textPart(action.value.text)] : [];
}
