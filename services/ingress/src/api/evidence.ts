import type { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { createModels } from "@turnpike/models";
import type { PlanFacts } from "@turnpike/projections";
import { candidateOf } from "@turnpike/routing";
import type { Handlers } from "@turnpike/service";
import type { Ingress } from "../ingress.ts";

export function evidenceHandlers({ context, plans, projections }: Ingress): Handlers<typeof EvidenceServiceDefinition> {
  // It makes no calls here, so it holds nothing to close.
  const models = createModels({ config: context.config });

  async function factsOf({ plan, version = 0 }: { plan: string; version?: number }): Promise<PlanFacts> {
    const { store } = plans;
    await store.catchUp();
    const { versions, active } = store.history(plan);
    // A retired plan keeps its evidence, and "provider/model" is a plan of one that is never published.
    const isKnown = version === 0 && (versions.length > 0 || plan.includes("/"));
    if (!isKnown) await store.get(plan, version);
    return {
      versions,
      activeVersion: active?.number ?? 0,
      priceOf: (model) => models.describe(candidateOf(model)).price,
    };
  }

  return {
    getTimeline: (request, { caller }) => projections.timeline(caller.tenant, request),
    getReport: async (request, { caller }) => projections.report(caller.tenant, request, await factsOf(request)),
    replay: async (request, { caller }) => projections.replay(caller.tenant, request, await factsOf(request)),
    listExamples: async (request, { caller }) => projections.examples(caller.tenant, request, await factsOf(request)),
  };
}
