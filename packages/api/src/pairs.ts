import { hash } from "node:crypto";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Part } from "@turnpike/contracts/message";
import type { PairServiceDefinition } from "@turnpike/contracts/pair_service";
import { callsOf, textOf, textPart } from "@turnpike/contracts/parts";
import { appendReview } from "@turnpike/event-store";
import { reachesSession } from "@turnpike/hosted-sessions";
import { type Handlers, invalid } from "@turnpike/service-kit";
import { type Caller, requireRole } from "@turnpike/tenancy";
import type { ApiContext } from "./context.ts";
import { unknown } from "./names.ts";
import { reachOf } from "./reach.ts";

export function pairHandlers({ context, plans, projections }: ApiContext): Handlers<typeof PairServiceDefinition> {
  /** Returns the plan's full name. A retired plan still has its pairs. */
  async function requirePlan({ tenant }: Caller, name: string): Promise<{ plan: string; omitsContent: boolean }> {
    await plans.store.catchUp();
    const plan = plans.store.nameFor(tenant, name);
    const { versions, active } = plans.store.history(plan);
    if (versions.length === 0) throw unknown("plan", name, plans.names(tenant));
    return { plan, omitsContent: active?.plan?.omitsContent ?? false };
  }

  return {
    async listPairs(request, { caller }) {
      if (!["", "regular", "primary", "tie"].includes(request.winner)) {
        throw invalid('The field "winner" is "regular", "primary" or "tie", or empty for all pairs.');
      }
      const { plan, omitsContent } = await requirePlan(caller, request.plan);
      return { ...(await projections.pairs(reachOf(caller), { ...request, plan })), omitsContent };
    },
    async nextPair(request, { caller }) {
      const { plan, omitsContent } = await requirePlan(caller, request.plan);
      const { next, remaining } = await projections.unreviewed(reachOf(caller), { plan, author: caller.key });
      if (!next) return { pair: undefined, remaining: 0, omitsContent };
      const { sample, pair } = next;
      const { a, b } = blindOrder(caller, sample.id);
      return {
        pair: { id: sample.id, messages: pair.messages, a: anonymous(pair[a]), b: anonymous(pair[b]) },
        remaining,
        omitsContent,
      };
    },
    async judgePair({ id, verdict }, { caller }) {
      requireRole(caller, "user");
      if (verdict !== "a" && verdict !== "b" && verdict !== "tie") throw invalid('A verdict is "a", "b" or "tie".');
      const found = await projections.pair(caller.tenant, id);
      if (!found || !(await reachesSession(context.bus, caller, found.sample.sessionId))) {
        const message = `There is no pair "${id.slice(0, 200)}". Its session may have been erased.`;
        throw new TurnpikeError("not_found", "unknown_pair", message);
      }
      const winner = verdict === "tie" ? verdict : blindOrder(caller, id)[verdict];
      const review = { sampleId: id, winner, author: caller.key };
      await appendReview(context.bus.nats, caller.tenant, review);
      return { ...found, reviews: [review, ...found.reviews.filter(({ author }) => author !== caller.key)] };
    },
    async getAgreement(request, { caller }) {
      const { plan } = await requirePlan(caller, request.plan);
      return projections.agreement(caller.tenant, plan);
    },
  };
}

/** Which group's answer a person sees as "a". It differs by person and pair, and every replica finds the same. */
function blindOrder({ tenant, key }: Caller, id: string) {
  const isSwapped = hash("sha256", JSON.stringify([tenant, key, id]), "buffer").readUInt8() % 2 === 1;
  return isSwapped ? ({ a: "primary", b: "regular" } as const) : ({ a: "regular", b: "primary" } as const);
}

/** An answer without what would give its provider away: the calls' ids, signatures, and how it is split into parts. */
function anonymous(parts: readonly Part[]): Part[] {
  const text = textOf(parts);
  const calls = callsOf(parts).map((call): Part => ({ kind: { $case: "toolCall", value: { ...call, id: "" } } }));
  return text ? [textPart(text), ...calls] : calls;
}
