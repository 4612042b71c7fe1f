import { lazy } from "@turnpike/concurrency";
import type { PlanStore } from "@turnpike/plans";
import type { Service, ServiceContext } from "@turnpike/service-kit";

/** Runs autopilot for the plans that have it. Until one does, nothing is loaded, subscribed to or connected. */
export function startAutopilot(context: ServiceContext, store: PlanStore): Service {
  const autopilot = lazy(async () => new (await import("./autopilot.ts")).Autopilot(context, store));
  let isStopped = false;
  const onChange = (name: string) => {
    if (isStopped || !(autopilot.peek() || store.history(name).active?.plan?.autopilot)) return;
    autopilot().then(
      (running) => running.planChanged(name),
      (error: unknown) => context.logger.error({ err: error }, "Autopilot cannot start."),
    );
  };
  store.onChange(onChange);
  for (const name of store.allPublished()) onChange(name);
  return {
    async stop() {
      isStopped = true;
      await (await autopilot.peek())?.stop();
    },
  };
}
