import type { ChannelServiceDefinition } from "@turnpike/contracts/channel_service";
import { TurnpikeError } from "@turnpike/contracts/error";
import { textOf } from "@turnpike/contracts/parts";
import type { Reply } from "@turnpike/contracts/reply";
import type { Bus } from "@turnpike/event-store";
import { converse, existingSession, outcomeOf } from "@turnpike/hosted-sessions";
import type { Address } from "@turnpike/nats";
import type { ApiCall, Handlers } from "@turnpike/service-kit";
import { type Caller, requireRole } from "@turnpike/tenancy";
import { administer } from "./audit.ts";
import type { ApiContext } from "./context.ts";
import { requireKnown } from "./names.ts";
import { parseNumberedId } from "./numbered-id.ts";
import { reachOf } from "./reach.ts";

export function channelHandlers(api: ApiContext): Handlers<typeof ChannelServiceDefinition> {
  const { context, channels, projections } = api;

  function pairingsFor(caller: Caller) {
    requireRole(caller, "admin");
    if (channels) return channels.pairings;
    throw new TurnpikeError("not_found", "no_channels", 'The config has no account under "channels".');
  }

  const deciding =
    (action: string, status: "approved" | "revoked") =>
    async ({ code }: { code: string }, { caller }: ApiCall) => {
      const pairings = pairingsFor(caller);
      return administer(context, caller, { action, target: code }, () => pairings.decide(caller, code, status));
    };

  return {
    listAccounts: async (_request, { caller }) => ({ accounts: (await channels?.health(caller.tenant)) ?? [] }),
    async listReplies(request, { caller }) {
      await requireKnown(api, caller, request);
      return projections.replies(reachOf(caller), request);
    },
    listPairings: async (_request, { caller }) => ({ pairings: await pairingsFor(caller).list(caller.tenant) }),
    approvePairing: deciding("pairing approve", "approved"),
    revokePairing: deciding("pairing revoke", "revoked"),

    async resendReply({ id }, call) {
      requireRole(call.caller, "admin");
      const { sessionId, number } = parseNumberedId(id, "A reply's");
      const to = await existingSession(context, call.caller.tenant, sessionId);
      return administer(context, call.caller, { action: "delivery resend", target: id.trim() }, async () => {
        const value = await failedReply(context.bus, to.address, number);
        return outcomeOf(converse(context, call, to, { $case: "resend", value }, `resend-${value.number}`));
      });
    },
  };
}

/** Reads a reply and its text from the log. Throws unless the reply exists and its delivery has failed. */
async function failedReply({ log }: Bus, address: Address, number: number): Promise<Reply> {
  let hasFailed = false;
  for await (const { commit } of log.backwards(address)) {
    const kinds = commit.events.map(({ kind }) => kind);
    for (const kind of kinds.toReversed()) {
      if (kind?.$case === "replyEnded" && kind.value.number === number) hasFailed = kind.value.failure !== undefined;
      if (kind?.$case !== "replyQueued" || kind.value.number !== number) continue;
      if (!hasFailed) throw new TurnpikeError("conflict", "reply_not_failed", `Reply ${number} has not failed.`);
      const nodes = kinds.flatMap((other) => (other?.$case === "nodeAdded" ? [other.value] : []));
      const node = nodes.find(({ id }) => id === kind.value.nodeId);
      return { ...kind.value, text: kind.value.text || textOf(node?.message?.parts) };
    }
  }
  throw new TurnpikeError("not_found", "unknown_reply", `Session ${address.sessionId} has no reply ${number}.`);
}
