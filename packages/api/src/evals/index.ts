import { lazy } from "@turnpike/concurrency";
import type { EvalServiceDefinition } from "@turnpike/contracts/eval_service";
import type { ApiCall, Handlers } from "@turnpike/service-kit";
import { requireRole, requireTenantWide } from "@turnpike/tenancy";
import type { ApiContext } from "../context.ts";
import type { EvalCall } from "./call.ts";

/** The methods' code and their stream are loaded on first use. */
export function evalHandlers(api: ApiContext): Handlers<typeof EvalServiceDefinition> {
  const load = lazy(async () => {
    const [{ openEvalStore }, { methods }] = await Promise.all([import("@turnpike/evals"), import("./methods.ts")]);
    return { store: await openEvalStore(api.context.bus), methods };
  });
  type Methods = Awaited<ReturnType<typeof load>>["methods"];

  function method<Request, Response>(
    role: "viewer" | "user",
    choose: (methods: Methods) => (call: EvalCall, request: Request) => Promise<Response>,
  ) {
    return async (request: Request, { caller }: ApiCall) => {
      requireRole(caller, role);
      requireTenantWide(caller);
      const { store, methods } = await load();
      const call = { ...api, caller, store, sets: store.sets(caller.tenant), runs: store.runs(caller.tenant) };
      return choose(methods)(call, request);
    };
  }

  return {
    addCases: method("user", (all) => all.addCases),
    listSets: method("viewer", (all) => all.listSets),
    getSet: method("viewer", (all) => all.getSet),
    deleteSet: method("user", (all) => all.deleteSet),
    listCases: method("viewer", (all) => all.listCases),
    getCase: method("viewer", (all) => all.getCase),
    deleteCase: method("user", (all) => all.deleteCase),
    startRun: method("user", (all) => all.startRun),
    getRun: method("viewer", (all) => all.getRun),
    cancelRun: method("user", (all) => all.cancelRun),
    listSteps: method("viewer", (all) => all.listSteps),
    compareRuns: method("viewer", (all) => all.compareRuns),
  };
}
