import { deepStrictEqual, rejects } from "node:assert";
import { allPages } from "@turnpike/client/nodes";
import { AdminServiceDefinition } from "@turnpike/contracts/admin_service";
import { Status } from "@turnpike/contracts/event";
import { Role } from "@turnpike/contracts/message";
import { resultsOf, textOf } from "@turnpike/contracts/parts";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { allRows } from "../../../services/projector/src/database.fixture.ts";
import { KEYS } from "../stack.ts";
import { type BusyCluster, type Conversation, usesTools } from "./busy-cluster.ts";

/** Holds the callers' records against the log, the outside world and the projections. */
export async function checkConversations(cluster: BusyCluster, conversations: readonly Conversation[]): Promise<void> {
  const effects = Map.groupBy(cluster.world.calls, (id) => id);
  deepStrictEqual(
    [...effects].flatMap(([id, calls]) => (calls.length > 1 ? id : [])),
    [],
    "a side effect was repeated",
  );

  for (const { key, sessionId, sent, answers } of conversations) {
    const same = (got: unknown, wanted: unknown, fault: string) => {
      try {
        deepStrictEqual(got, wanted);
      } catch (cause) {
        throw new Error(`${fault}, in session ${sessionId}`, { cause });
      }
    };
    same(
      answers,
      sent.map((text) => `answer to ${text}`),
      "a caller got a wrong answer",
    );
    const endings = await cluster.stack.events(sessionId, "messageEnded", key.tenant);
    const wantedEndings = sent.map((text) => [text.split("-").at(-1), Status.COMPLETED]);
    same(
      endings.map(({ messageId, status }) => [messageId, status]),
      wantedEndings,
      "a message lacks its one outcome",
    );

    const nodes = await cluster.stack.events(sessionId, "nodeAdded", key.tenant);
    const story = nodes.flatMap(({ message }) => (message?.role === Role.SYSTEM ? [] : [textOf(message?.parts)]));
    // A turn with tools also has a node with the calls, and two with their results.
    same(
      story,
      sent.flatMap((text) => [text, ...(usesTools(text) ? ["", "", ""] : []), `answer to ${text}`]),
      "the order is wrong",
    );
    same(
      nodes.slice(1).map(({ parentId }) => parentId),
      nodes.slice(0, -1).map(({ id }) => id),
      "the tree has forked",
    );
    const results = nodes.flatMap(({ message }) => resultsOf(message?.parts)).map(({ parts }) => textOf(parts));
    const claimed = results.flatMap((text) => (text.startsWith("did ") ? text.slice(4) : []));
    same(
      claimed.filter((id) => !effects.has(id) || !sent.includes(id)),
      [],
      "a tool's result is not its own",
    );

    const projected = await cluster.ask(SessionServiceDefinition, key, async (sessions) => {
      const { nodes } = await allPages((pageToken) => sessions.getTree({ sessionId, pageToken }));
      return nodes.map(({ id }) => id);
    });
    // A background summary may have been added since.
    same(
      projected.slice(0, nodes.length),
      nodes.map(({ id }) => id),
      "the projection differs from the log",
    );
    const stranger = key === KEYS.admin ? KEYS.other : KEYS.admin;
    const peek = cluster.ask(SessionServiceDefinition, stranger, (sessions) => sessions.getTree({ sessionId }));
    await rejects(peek, { kind: "not_found" }, "a session crossed tenants");
  }
}

export async function checkRebuild(cluster: BusyCluster, plant?: () => Promise<unknown>): Promise<void> {
  const { log } = await cluster.stack.bus();
  for (;;) {
    const head = await log.lastSequence();
    await cluster.settled();
    // Each try's rebuild would repair a fault that was planted before it.
    await plant?.();
    const before = await allRows(cluster.stack.databaseUrl);
    await cluster.ask(AdminServiceDefinition, KEYS.admin, (admin) => Array.fromAsync(admin.rebuildProjections({})));
    const after = await allRows(cluster.stack.databaseUrl);
    // Otherwise a late summary came in between.
    if ((await log.lastSequence()) === head)
      return deepStrictEqual(after, before, "the projections differ from a rebuild");
  }
}
