import { randomInt } from "node:crypto";
import { Hooks } from "@turnpike/hooks";
import { HostedSessionStore } from "@turnpike/hosted-sessions/session-store";
import { openInference } from "@turnpike/inference";
import { openPlans } from "@turnpike/plans";
import type { Service, ServiceContext } from "@turnpike/service-kit";
import { Sampler } from "@turnpike/shadows";
import { RequestRecorder } from "@turnpike/step-requests/record";
import { Tasks } from "@turnpike/tasks";
import { preloadVocabulary } from "@turnpike/tokens";
import { ActiveSession } from "./active-session.ts";
import { policyBuilder } from "./build-policy.ts";
import { startIntake } from "./intake.ts";
import { Policies } from "./policies.ts";
import { servePrompts } from "./prompts.ts";
import { serveReports } from "./reports.ts";
import type { Runner } from "./runner.ts";
import { startTimers } from "./timers.ts";

/** Takes inbox items, and runs their sessions until they have to wait. */
export async function startTurnRunner(context: ServiceContext): Promise<Service> {
  const { bus, config, logger } = context;
  const onError = (err: unknown) => logger.warn({ err }, "NATS did not answer the turn-runner");
  const [inference, plans] = await Promise.all([openInference(context), openPlans(context), context.agents.open()]);
  const hooks = new Hooks(context);
  const policies = await Policies.open(context, policyBuilder(config, inference, plans, hooks));
  const runner: Runner = {
    id: randomInt(1, 2 ** 32),
    store: new HostedSessionStore(bus, onError),
    sampler: new Sampler(context, plans.store),
    requests: new RequestRecorder(context),
    tasks: new Tasks(context),
    hooks,
    policies,
    bus,
    config,
    logger,
    inference,
    plans,
  };

  const stopReports = serveReports(runner);
  const stopPrompts = servePrompts(runner);
  const timers = await startTimers(runner, onError);
  const intake = await startIntake(context, (address, onIdle) => new ActiveSession(runner, address, onIdle), onError);
  preloadVocabulary();

  return {
    async stop() {
      await Promise.all([stopReports(), stopPrompts(), timers.stop(), intake.stop()]);
      await policies.close();
      await runner.sampler.close();
      await Promise.all([inference.close(), plans.close()]);
    },
  };
}
