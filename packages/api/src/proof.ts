import { lazy } from "@turnpike/concurrency";
import { ownerOf } from "@turnpike/contracts/owned-name";
import type { Plan } from "@turnpike/contracts/plan";
import type { Bound } from "@turnpike/contracts/proof";
import { Proof, type ProofServiceDefinition } from "@turnpike/contracts/proof_service";
import { hasTwoGroups } from "@turnpike/routing";
import type { Handlers } from "@turnpike/service-kit";
import type { ApiContext } from "./context.ts";
import { planFacts } from "./evidence.ts";
import { seesConfig } from "./plans.ts";

const THREAD_IDLE_MS = 60_000;
/** A bound that lies further than this above the observed loss tells more about the lack of samples than about the plan. */
const MAX_USEFUL_MARGIN = 0.25;

export function proofHandlers(api: ApiContext): Handlers<typeof ProofServiceDefinition> {
  const { plans, projections } = api;
  const factsOf = planFacts(api);
  const prover = lazy(async () => {
    const { Prover } = await import("@turnpike/prover");
    return new Prover(projections, { idleMs: THREAD_IDLE_MS });
  });

  return {
    async getProof(request, { caller }) {
      await plans.store.catchUp();
      const name = plans.store.nameFor(caller.tenant, request.plan);
      const { version, plan } = await plans.store.get(name, 0);
      const allTenants = seesConfig(caller);
      const tenant = allTenants ? undefined : caller.tenant;
      const common = { plan: request.plan, version, allTenants, scripted: isScripted(plan) };
      if (!plan.decider || !plan.categories.some(hasTwoGroups)) return Proof.create({ ...common, state: "no_choice" });

      const readSavings = () => projections.savings(tenant, { plan: name, version: 0, sinceMs: 0 }, factsOf(name));
      if (!plan.shadow) return Proof.create({ ...common, state: "no_shadows", savings: await readSavings() });

      const versions = plans.store.history(name).versions.slice(0, version);
      const [proof, savings, agreement] = await Promise.all([
        prover().then((loaded) => loaded.proof(tenant, name, versions)),
        readSavings(),
        projections.agreement(tenant, name),
      ]);
      return {
        ...proof,
        ...common,
        state: isUseful(proof.bound, plan) ? "proved" : "too_few_verdicts",
        savings,
        agreement,
        deciderModel: plan.decider.protocol === "local" ? plan.decider.model : "",
        // A shared plan's history is the operator's, and autopilot's moves tell of all tenants' traffic.
        moves: allTenants || ownerOf(name) ? proof.moves : [],
      };
    },
  };
}

function isUseful(bound: Bound | undefined, { autopilot }: Plan): boolean {
  if (!bound) return false;
  const { maxLoss, observedLoss = -1 } = bound;
  return maxLoss <= (autopilot?.maxLoss ?? 0) || maxLoss - observedLoss <= MAX_USEFUL_MARGIN;
}

function isScripted({ categories, shadow }: Plan): boolean {
  const providers = categories.flatMap(({ candidates }) => candidates.map(({ provider }) => provider));
  return [...providers, shadow?.judge?.model.split("/")[0]].includes("scripted");
}
