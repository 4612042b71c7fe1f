import { adoptConfigPlans, DECIDE, PlanStore, ROUTE } from "@turnpike/plans";
import { route } from "@turnpike/routing";
import { faultPoint, type Service, type ServiceContext } from "@turnpike/service";
import { Decisions } from "./decide.ts";

/** When it resolves, every plan in the config has an active version. */
export async function startRouter(context: ServiceContext): Promise<Service> {
  const { bus, config } = context;
  const store = await PlanStore.open(context);
  await adoptConfigPlans(context, store).catch(async (error: unknown) => {
    await store.close();
    throw error;
  });
  const decisions = new Decisions(context, store);
  const stops = [
    bus.procedures.serve(ROUTE, (request) => replying(route(config(), request))),
    bus.procedures.serve(DECIDE, async (request) => replying(await decisions.decide(request))),
  ];
  // Once the server has the subscriptions, a caller that was waiting for this start finds a router.
  await bus.nats.connection.flush();
  return {
    async stop() {
      await Promise.all(stops.map((stop) => stop()));
      await Promise.all([decisions.close(), store.close()]);
    },
  };
}

function replying<Response>(response: Response): Response {
  faultPoint("router.before-reply");
  return response;
}
