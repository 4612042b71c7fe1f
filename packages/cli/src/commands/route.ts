import { RouteServiceDefinition } from "@turnpike/contracts/route";
import { type Command, Option } from "commander";
import { api } from "../connection.ts";
import { type JsonOption, print, resultCommand, table } from "../output.ts";

interface Options extends JsonOption {
  readonly channel: string;
  readonly kind: string;
  readonly peer?: string;
  readonly account?: string;
  readonly thread?: string;
  readonly parent?: string;
  readonly guild?: string;
  readonly team?: string;
  readonly sender?: string;
  readonly role?: string[];
}

export function define(command: Command): Command {
  return command.addCommand(
    resultCommand("explain", "say which agent and session a message would reach, and why")
      .option("--channel <name>", "the platform", "api")
      .addOption(
        new Option("--kind <kind>", "the kind of chat").choices(["direct", "dm", "group", "channel"]).default("direct"),
      )
      .option("--peer <id>", "the chat's id, or an API session's name")
      .option("--account <id>", "the bot account that receives it")
      .option("--thread <id>", "the thread or topic within the chat")
      .option("--parent <id>", "the chat that holds this one, for a Discord thread")
      .option("--guild <id>", "the Discord server")
      .option("--team <id>", "the Slack workspace")
      .option("--sender <id>", "the sender's user id")
      .option("--role <id...>", "the sender's roles")
      .action(explain),
  );
}

async function explain(options: Options): Promise<void> {
  const { channel, peer, account, thread, parent, guild, team, sender, role } = options;
  const peerKind = options.kind === "dm" ? "direct" : options.kind;
  const route = await api(RouteServiceDefinition).explain({
    conversation: {
      channel,
      peerKind,
      peerId: peer,
      accountId: account,
      threadId: thread,
      guildId: guild,
      teamId: team,
    },
    sender: { id: sender, roleIds: role },
    parentPeer: parent ? { kind: peerKind, id: parent } : undefined,
  });
  // The session id depends on the chat, so it is left out unless a chat or a linked identity is known.
  const sessionId = peer || route.identity ? route.sessionId : undefined;
  print(options, { ...route, sessionId }, () =>
    table([
      ["Agent", route.agent],
      ["Why", route.reason],
      ["Session", `${sessionId ?? "depends on --peer"}${route.identity && ` (all direct chats of ${route.identity})`}`],
      ...route.passedOver.map((line, index) => [index === 0 ? "Passed over" : "", line]),
    ]),
  );
}
