import { TurnpikeError } from "@turnpike/contracts/error";
import { EventServiceDefinition, SessionEvents } from "@turnpike/contracts/event_service";
import type { Command } from "commander";
import { api, connection } from "../connection.ts";
import { type JsonOption, printPiece, resultCommand } from "../output.ts";

export function command(): Command {
  return resultCommand("events", "follow the events of all sessions, one commit a line")
    .option("--cursor <cursor>", 'go on after an earlier line, or from "now" (default: the beginning)')
    .action(async ({ cursor, json }: JsonOption & { cursor?: string }) => {
      for await (const news of follow(cursor)) {
        if (news.events.length === 0) continue;
        const names = news.events.map(({ kind }) => kind?.$case).join(" ");
        const line = json ? JSON.stringify(SessionEvents.toJSON(news)) : `${news.cursor}  ${news.sessionId}  ${names}`;
        await printPiece({ json }, `${line}\n`);
      }
    });
}

/** A stream ends with the token that opened it. That of a login is renewed, and the stream goes on from its cursor. */
async function* follow(start: string | undefined): AsyncGenerator<SessionEvents> {
  const isRenewed = typeof connection().key !== "string";
  const events = api(EventServiceDefinition);
  for (let cursor = start; ; ) {
    const openedMs = performance.now();
    try {
      for await (const news of events.follow({ cursor })) {
        cursor = news.cursor;
        yield news;
      }
      return;
    } catch (error) {
      // A token that is refused at once would be refused again.
      const hasLasted = performance.now() - openedMs > 1000;
      if (!(isRenewed && hasLasted && error instanceof TurnpikeError && error.code === "token_expired")) throw error;
    }
  }
}
