import { ChannelServiceDefinition } from "@turnpike/contracts/channel_service";
import { Outcome } from "@turnpike/contracts/session_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { type JsonOption, print, resultCommand, table } from "../output.ts";

export function define(command: Command): Command {
  return command
    .addCommand(
      resultCommand("list", "list the newest 100 replies")
        .option("--session <id>", "only this session's")
        .option("--failed", "only those that failed, and have not been sent again")
        .action(list),
    )
    .addCommand(resultCommand("resend", "queue a failed reply again").argument("<id>").action(resend));
}

async function list(options: JsonOption & { session?: string; failed?: boolean }): Promise<void> {
  const request = { sessionId: options.session, failed: options.failed };
  const { replies } = await api(ChannelServiceDefinition).listReplies(request);
  const rows = replies.map(({ id, state, timeMs, conversation: chat, failure, maybeRepeated }) => [
    ...[id, state, new Date(timeMs).toISOString()],
    [chat?.channel, chat?.accountId, chat?.peerId, chat?.threadId].filter(Boolean).join("/"),
    failure?.message ?? (maybeRepeated ? "may show twice" : ""),
  ]);
  print(options, replies, () => table([["Id", "State", "Queued", "Chat", "Note"], ...rows]));
}

async function resend(id: string, options: JsonOption): Promise<void> {
  const outcome = await api(ChannelServiceDefinition).resendReply({ id });
  print(options, Outcome.toJSON(outcome), () => outcome.text);
}
