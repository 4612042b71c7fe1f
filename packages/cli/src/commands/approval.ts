import { collect } from "@turnpike/client/pages";
import { Approval, ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { visibleArguments } from "@turnpike/contracts/parts";
import { Outcome } from "@turnpike/contracts/session_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, print, resultCommand, table, time } from "../output.ts";

export function define(command: Command): Command {
  return command
    .addCommand(listCommand())
    .addCommand(answerCommand("approve", "let a call run", true))
    .addCommand(answerCommand("deny", "refuse a call; the model reads the comment", false));
}

function listCommand(): Command {
  return resultCommand("list", "list the calls that wait, the oldest first")
    .option("--agent <id>", "only this agent's")
    .option("--session <id>", "only this session's")
    .option("--limit <count>", "the most to list", positiveInteger, 100)
    .action(async (options: JsonOption & { agent?: string; session?: string; limit: number }) => {
      const { agent, session: sessionId, limit } = options;
      const read = (pageToken: string) => api(ApprovalServiceDefinition).list({ agent, sessionId, limit, pageToken });
      const waiting = await collect(limit, read, (page) => page.approvals);
      const rows = waiting.map(({ id, agent, user, requester, deadlineMs, call }) => {
        return [
          id,
          agent,
          user || "-",
          requester?.id ?? "",
          time(deadlineMs),
          `${call?.name} ${visibleArguments(call)}`,
        ];
      });
      print(options, waiting.map(Approval.toJSON), () =>
        table([["ID", "AGENT", "USER", "REQUESTER", "EXPIRES", "CALL"], ...rows]),
      );
    });
}

function answerCommand(name: string, description: string, approved: boolean): Command {
  return resultCommand(name, description)
    .argument("<id>")
    .argument("[comment...]")
    .action(async (id: string, words: string[], options: JsonOption) => {
      const outcome = await api(ApprovalServiceDefinition).answer({ id, approved, comment: words.join(" ") });
      print(options, Outcome.toJSON(outcome), () => outcome.text);
    });
}
