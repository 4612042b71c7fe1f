import { Conversation } from "@turnpike/contracts/conversation";
import type { RouteServiceDefinition } from "@turnpike/contracts/route";
import { explainRoute, route } from "@turnpike/routing";
import type { Handlers } from "@turnpike/service-kit";
import { invalid } from "@turnpike/service-kit";
import type { ApiContext } from "./context.ts";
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
      const request = { ...rest, conversation, tenant: caller.tenant };
      if (seesConfig(caller)) return explainRoute(context.config(), request);
      return { ...route(context.config(), request), identity: "" };
    },
  };
}
