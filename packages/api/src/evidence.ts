import { candidateOf } from "@turnpike/contracts/candidates";
import type { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import type { PlanFacts } from "@turnpike/projections";
import { createModels } from "@turnpike/providers";
import type { Handlers } from "@turnpike/service-kit";
import type { Caller } from "@turnpike/tenancy";
import type { ApiContext } from "./context.ts";
import { unknown } from "./names.ts";
import { awaitingNewSession } from "./new-session.ts";
import { seesConfig } from "./plans.ts";
import { reachOf } from "./reach.ts";

/** Returns a function that looks up a plan's versions and its models' prices, as this replica knows them. */
export function planFacts({ context, plans }: ApiContext): (plan: string) => PlanFacts {
  // This is used only to look up prices. It makes no model calls, so it does not need to be closed.
  const models = createModels({ config: context.config });
  return (plan) => {
    const { versions, active } = plans.store.history(plan);
    return {
      versions,
      activeVersion: active?.number ?? 0,
      priceOf: (model) => models.describe(candidateOf(model)).price,
    };
  };
}

export function evidenceHandlers(api: ApiContext): Handlers<typeof EvidenceServiceDefinition> {
  const { plans, projections } = api;
  const known = planFacts(api);

  /** Returns the request with the full name of its plan, and what is known of that plan. */
  async function withFacts<Request extends { plan: string; version?: number }>(
    given: Request,
    { tenant }: Caller,
  ): Promise<[Request, PlanFacts]> {
    const { store } = plans;
    await store.catchUp();
    const { version = 0 } = given;
    const plan = store.nameFor(tenant, given.plan);
    const facts = known(plan);
    // Two kinds of plan have evidence but no active version: a retired plan, and a "provider/model" name, which stands
    // for a plan with a single model and is never published.
    const isKnown = version === 0 && (facts.versions.length > 0 || plan.includes("/"));
    if (!isKnown) await store.get(plan, version);
    return [{ ...given, plan }, facts];
  }

  /** A model without evidence that no agent runs on is probably misspelt. */
  function requireModelInUse(model: string, caller: Caller): void {
    const used = api.context.agents.list(caller.tenant).flatMap(({ settings }) => [settings.plan, ...settings.models]);
    if (used.includes(model)) return;
    throw unknown("plan", model, [...new Set([...plans.names(caller.tenant), ...(seesConfig(caller) ? used : [])])]);
  }

  return {
    getTimeline: awaitingNewSession(api.context.bus, (request, { caller }) =>
      projections.timeline(caller.tenant, request),
    ),
    async getReport(request, { caller }) {
      const report = await projections.report(caller.tenant, ...(await withFacts(request, caller)));
      if (request.plan.includes("/") && !report.total?.stages) requireModelInUse(request.plan, caller);
      return report;
    },
    replay: async (request, { caller }) => projections.replay(caller.tenant, ...(await withFacts(request, caller))),
    listExamples: async (request, { caller }) =>
      projections.examples(reachOf(caller), ...(await withFacts(request, caller))),
  };
}
