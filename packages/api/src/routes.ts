import type { Config } from "@turnpike/config";
import { Conversation } from "@turnpike/contracts/conversation";
import type { RouteServiceDefinition } from "@turnpike/contracts/route";
import { orEarlierSession, sessionFor } from "@turnpike/hosted-sessions";
import { explainRoute, route } from "@turnpike/routing";
import type { Handlers } from "@turnpike/service-kit";
import { invalid } from "@turnpike/service-kit";
import { confinedTo } from "@turnpike/tenancy";
import type { ApiContext } from "./context.ts";
import { unknown } from "./names.ts";
import { seesConfig } from "./plans.ts";

const PEER_KINDS = ["direct", "group", "channel"];

export function routeHandlers({ context }: Pick<ApiContext, "context">): Handlers<RouteServiceDefinition> {
  return {
    async explain({ conversation: given = Conversation.create(), ...rest }, { caller }) {
      const conversation = {
        ...given,
        channel: given.channel.toLowerCase() || "api",
        peerKind: given.peerKind || "direct",
      };
      if (!PEER_KINDS.includes(conversation.peerKind))
        throw invalid(`A chat's kind is one of ${PEER_KINDS.join(", ")}.`);
      requireChannel(context.config(), conversation.channel);
      const request = { ...rest, conversation, tenant: caller.tenant };
      const found = seesConfig(caller)
        ? explainRoute(context.config(), request)
        : { ...route(context.config(), request), identity: "" };
      if (conversation.channel !== "api" || confinedTo(caller) === undefined) return found;
      const own = sessionFor(caller, { agent: found.agent, name: conversation.peerId, conversation });
      return { ...found, sessionId: (await orEarlierSession(context.bus, caller, own)).address.sessionId };
    },
  };
}

/** A config may route a platform that Turnpike has no adapter for, as one that was imported does. */
function requireChannel({ channels, bindings, agents }: Config, name: string): void {
  const platforms = ["api", ...Object.keys(channels)];
  const routed = [
    ...bindings.map(({ match }) => match.channel),
    ...Object.values(agents).flatMap((one) => one.channels),
  ];
  if (!platforms.includes(name) && !routed.includes(name)) throw unknown("channel", name, platforms);
}
