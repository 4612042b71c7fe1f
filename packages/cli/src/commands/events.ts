import { SessionEvents } from "@turnpike/contracts/event_service";
import type { Command } from "commander";
import { connection } from "../connection.ts";
import { followEvents } from "../follow-events.ts";
import { type JsonOption, printPiece, withJson } from "../output.ts";

export function define(command: Command): Command {
  return withJson(command)
    .option("--cursor <cursor>", 'go on after an earlier line, or from "now" (default: the beginning)')
    .action(async ({ cursor, json }: JsonOption & { cursor?: string }) => {
      for await (const news of followEvents(connection(), cursor)) {
        if (news.events.length === 0) continue;
        const names = news.events.map(({ kind }) => kind?.$case).join(" ");
        const line = json ? JSON.stringify(SessionEvents.toJSON(news)) : `${news.cursor}  ${news.sessionId}  ${names}`;
        await printPiece({ json }, `${line}\n`);
      }
    });
}
