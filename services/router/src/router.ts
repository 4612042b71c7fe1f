import { DECIDE, PlanStore, publishFirstVersions, ROUTE } from "@turnpike/plans";
import { applyRule, fixedDecision, route } from "@turnpike/routing";
import { faultPoint, type Service, type ServiceContext } from "@turnpike/service";

/** When it resolves, every plan in the config has a version. */
export async function startRouter(context: ServiceContext): Promise<Service> {
  const { bus, config } = context;
  const store = await PlanStore.open(context);
  await publishFirstVersions(context, store);
  const stops = [
    bus.procedures.serve(ROUTE, (request) => {
      const answer = route(config(), request);
      faultPoint("router.before-reply");
      return answer;
    }),
    bus.procedures.serve(DECIDE, async (request) => {
      const named = await store.get(request.plan, request.version);
      const now = Date.now();
      const decision = fixedDecision(named, request.lastStage, now) ?? applyRule(named, request, {}, now);
      faultPoint("router.before-reply");
      return decision;
    }),
  ];
  return {
    async stop() {
      await Promise.all(stops.map((stop) => stop()));
      await store.close();
    },
  };
}
