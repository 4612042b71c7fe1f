import { ChannelServiceDefinition } from "@turnpike/contracts/channel_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { type JsonOption, print, resultCommand, table } from "../output.ts";

export function define(command: Command): Command {
  return command.addCommand(
    resultCommand("status", "say whether each account hears, and fail if one does not").action(status),
  );
}

async function status(options: JsonOption): Promise<void> {
  const { accounts } = await api(ChannelServiceDefinition).listAccounts({});
  const rows = accounts.map(({ channel, accountId, deafness }) => [channel, accountId, deafness || "listening"]);
  print(options, accounts, () => table([["Channel", "Account", "State"], ...rows]));
  if (accounts.some(({ deafness }) => deafness)) process.exitCode = 1;
}
