import { randomInt } from "node:crypto";
import { Hooks } from "@turnpike/hooks";
import { addressKey } from "@turnpike/log";
import { openPlans } from "@turnpike/plans";
import { DRAIN_MS, type Service, type ServiceContext } from "@turnpike/service";
import { openModels } from "@turnpike/service/models";
import { Tasks } from "@turnpike/tasks";
import { ActiveSession } from "./active-session.ts";
import { Catalogs } from "./catalogs.ts";
import { policies } from "./policies.ts";
import type { Runner } from "./runner.ts";
import { SessionStore } from "./session-store.ts";
import { startTimers } from "./timers.ts";

/** Takes inbox items, and runs their sessions until they have to wait. */
export async function startTurnRunner(context: ServiceContext): Promise<Service> {
  const { bus, config, logger } = context;
  const onError = (err: unknown) => logger.warn({ err }, "NATS did not answer the turn-runner");
  const [models, plans] = await Promise.all([openModels(context), openPlans(context)]);
  const catalogs = new Catalogs(context);
  const hooks = new Hooks(context);
  const runner: Runner = {
    id: randomInt(1, 2 ** 32),
    store: new SessionStore(bus, onError),
    policyOf: policies(config, models, plans, catalogs, hooks),
    tasks: new Tasks(context),
    hooks,
    catalogs,
    bus,
    logger,
    models,
    plans,
  };

  const sessions = new Map<string, ActiveSession>();
  const stopListening = bus.live.onNudge("runners", (nudge) => sessions.get(addressKey(nudge))?.nudge());
  const timers = await startTimers(bus, onError);
  const worker = await bus.inbox.work({
    room: config().runtime.maxTurnsPerReplica,
    onError,
    onDelivery(delivery) {
      const key = addressKey(delivery.address);
      const start = () => new ActiveSession(runner, delivery.address, () => sessions.delete(key));
      const session = sessions.get(key) ?? start();
      sessions.set(key, session);
      session.take(delivery);
    },
  });

  return {
    async stop() {
      await Promise.all([
        timers.stop(DRAIN_MS),
        worker.stop(DRAIN_MS).then(() => {
          for (const session of sessions.values()) session.halt();
        }),
      ]);
      stopListening();
      catalogs.close();
      await Promise.all([models.close(), plans.close()]);
    },
  };
}
