import type { Service, ServiceContext } from "@turnpike/service-kit";

/** Starts each service other than ingress, which also needs ports. A process imports only the services that it runs. */
export const BACK_SERVICES: Record<string, (context: ServiceContext) => Promise<Service>> = {
  router: async (context) => (await import("@turnpike/router")).startRouter(context),
  "turn-runner": async (context) => (await import("@turnpike/turn-runner")).startTurnRunner(context),
  "tool-executor": async (context) => (await import("@turnpike/tool-executor")).startToolExecutor(context),
  compaction: async (context) => (await import("@turnpike/compaction")).startCompaction(context),
  projector: async (context) => (await import("@turnpike/projector")).startProjector(context),
};

/**
 * Resolves at the first SIGINT, SIGTERM or SIGHUP. A second signal ends the process at once, unless it comes within
 * half a second of the first: that is npm forwarding the same Ctrl-C.
 */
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
