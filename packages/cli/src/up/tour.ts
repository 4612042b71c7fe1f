import { type Connection, createClient } from "@turnpike/client";
import type { Event } from "@turnpike/contracts/event";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { describeNode } from "../nodes.ts";
import { print } from "../output.ts";

const MESSAGES = [
  "Hello! What time is it?",
  "Design a lock-free job queue for our scheduler, and explain the concurrency trade-offs.",
];

/** A real conversation on the scripted model. Its keys make a later start replay it from the log. */
export async function showTour(connection: Connection): Promise<void> {
  const sessions = createClient(SessionServiceDefinition, connection);
  const events: Event[] = [];
  for (const [index, text] of MESSAGES.entries()) {
    for await (const { kind } of sessions.chat({
      agent: "main",
      session: "tour",
      text,
      idempotencyKey: `tour-${index}`,
    })) {
      if (kind?.$case === "events") events.push(...kind.value.events);
    }
  }
  const conversation = events.flatMap(({ kind }) => (kind?.$case === "nodeAdded" ? [describeNode(kind.value)] : []));
  print(
    {},
    undefined,
    () => `A conversation on the scripted model:\n\n${conversation.join("\n")}\n\nTry: bin/turnpike chat`,
  );
}
