import type { Pairing } from "@turnpike/contracts/channel";
import { ChannelServiceDefinition } from "@turnpike/contracts/channel_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { type JsonOption, print, resultCommand, table } from "../output.ts";

export function define(command: Command): Command {
  return command
    .addCommand(resultCommand("list", "list the pending and the approved pairings").action(list))
    .addCommand(resultCommand("approve", "let the holder of a code in").argument("<code>").action(approve))
    .addCommand(resultCommand("revoke", "make them a stranger again").argument("<code>").action(revoke));
}

async function list(options: JsonOption): Promise<void> {
  const { pairings } = await api(ChannelServiceDefinition).listPairings({});
  const rows = pairings.map((pairing) => [pairing.code, pairing.status, personOf(pairing)]);
  print(options, pairings, () => table([["Code", "Status", "Person"], ...rows]));
}

async function approve(code: string, options: JsonOption): Promise<void> {
  const pairing = await api(ChannelServiceDefinition).approvePairing({ code });
  print(options, pairing, () => `Approved ${personOf(pairing)}. Their next message gets an answer.`);
}

async function revoke(code: string, options: JsonOption): Promise<void> {
  const pairing = await api(ChannelServiceDefinition).revokePairing({ code });
  print(options, pairing, () => `Revoked ${personOf(pairing)}.`);
}

function personOf({ channel, accountId, sender }: Pairing): string {
  return `${sender?.id} ${JSON.stringify(sender?.name)} on ${channel}/${accountId}`;
}
