import type { Service, ServiceContext } from "@turnpike/service-kit";

/** Every service but ingress, which also needs ports. A process loads only those that it runs. */
export const BACK_SERVICES: Record<string, (context: ServiceContext) => Promise<Service>> = {
  router: async (context) => (await import("@turnpike/router")).startRouter(context),
  "turn-runner": async (context) => (await import("@turnpike/turn-runner")).startTurnRunner(context),
  "tool-executor": async (context) => (await import("@turnpike/tool-executor")).startToolExecutor(context),
  compaction: async (context) => (await import("@turnpike/compaction")).startCompaction(context),
  projector: async (context) => (await import("@turnpike/projector")).startProjector(context),
};

/** Resolves at the first SIGINT or SIGTERM. One more, unless it is npm passing on the same Ctrl-C, ends the process. */
export function stopSignal(): Promise<void> {
  let firstAt: number | undefined;
  return new Promise((resolve) => {
    const onSignal = () => {
      firstAt ??= performance.now();
      if (performance.now() - firstAt > 500) process.exit(130);
      resolve();
    };
    process.on("SIGINT", onSignal).on("SIGTERM", onSignal).on("SIGHUP", onSignal);
  });
}
