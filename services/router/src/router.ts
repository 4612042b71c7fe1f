import { adoptConfigPlans, DECIDE, PlanStore } from "@turnpike/plans";
import { faultPoint, type Service, type ServiceContext } from "@turnpike/service-kit";
import { startAutopilot } from "./autopilot/start.ts";
import { Decisions } from "./decide.ts";
import { startEvals } from "./evals/index.ts";
import { startShadows } from "./shadows/index.ts";

/** Starts the router. When it resolves, every plan in the config has an active version. */
export async function startRouter(context: ServiceContext): Promise<Service> {
  const { bus } = context;
  const store = await PlanStore.open(context);
  await adoptConfigPlans(context, store).catch(async (error: unknown) => {
    await store.close();
    throw error;
  });
  const decisions = new Decisions(context, store);
  const stopServing = bus.rpc.serve(DECIDE, async (request) => {
    const decision = await decisions.decide(request);
    faultPoint("router.before-reply");
    return decision;
  });
  const autopilot = startAutopilot(context, store);
  const [shadows, evals] = await Promise.all([startShadows(context, store), startEvals(context)]);
  // Wait until NATS has the subscription, so that a request sent right after start-up finds a router.
  await bus.nats.connection.flush();
  return {
    async stop() {
      await autopilot.stop();
      await Promise.all([stopServing(), shadows.stop(), evals.stop()]);
      await Promise.all([decisions.close(), store.close()]);
    },
  };
}
