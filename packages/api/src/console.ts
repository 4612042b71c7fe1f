import { allowanceOf, modelRefusal, TRUST_PRESETS } from "@turnpike/config";
import { modelName } from "@turnpike/contracts/candidates";
import type { ConsoleServiceDefinition } from "@turnpike/contracts/console_service";
import { TurnpikeError } from "@turnpike/contracts/error";
import { formatCursor } from "@turnpike/hosted-sessions";
import { addressKey } from "@turnpike/nats";
import type { Handlers } from "@turnpike/service-kit";
import { ACTIVITY, PROVIDER_HEALTH } from "@turnpike/service-kit/runner-rpc";
import { confinedTo, mayUse } from "@turnpike/tenancy";
import type { ApiContext } from "./context.ts";
import { planFacts } from "./evidence.ts";
import { requireKnown } from "./names.ts";
import { awaitingNewSession } from "./new-session.ts";
import { seesConfig } from "./plans.ts";
import { reachOf } from "./reach.ts";

/** The timeout is short because a person is waiting for the page, which should soon say that a service is down. */
const BRIEFLY = { timeoutMs: 3000 };

export function consoleHandlers(api: ApiContext): Handlers<typeof ConsoleServiceDefinition> {
  const { context, plans, projections } = api;
  const { bus, config } = context;
  const factsOf = planFacts(api);

  function modelsInUse(): string[] {
    const names = [...plans.names(), ...Object.values(config().agents).map(({ plan }) => plan)];
    return [...new Set(names.flatMap((plan) => plans.candidates(plan).map(modelName)))].sort();
  }

  async function depthOf({ name }: { name: string }) {
    return { name, items: (await bus.nats.manager.streams.info(name)).state.messages };
  }

  return {
    async getProfile(_, { caller }) {
      const { providers, deciders } = config();
      const listed = Object.entries(providers).flatMap(([provider, { models = {} }]) =>
        Object.keys(models).map((model) => `${provider}/${model}`),
      );
      const allowance = allowanceOf(config(), caller.tenant);
      return {
        key: caller.key,
        displayName: (await context.callers.displayNames([caller.key])).get(caller.key) ?? caller.key,
        tenant: caller.tenant,
        role: caller.role,
        ownSessionsOnly: confinedTo(caller) !== undefined,
        agents: context.agents
          .list(caller.tenant)
          .map(({ id }) => id)
          .filter((id) => mayUse(config(), caller, "agents", id)),
        models: [
          ...new Set([...modelsInUse(), ...listed, ...allowance.providers.filter((one) => one.includes("/"))]),
        ].filter((model) => seesConfig(caller) || !modelRefusal(config(), caller.tenant, model)),
        deciders: [...new Set(["local", ...(seesConfig(caller) ? Object.keys(deciders) : allowance.deciders)])],
        presets: Object.entries(TRUST_PRESETS).map(([name, threshold]) => ({ name, threshold })),
      };
    },

    async getOverview({ sinceMs }, { caller }) {
      await plans.store.catchUp();
      return projections.overview(caller.tenant, sinceMs, factsOf);
    },

    async getHealth(_, { caller }) {
      if (!seesConfig(caller)) {
        const message = `The installation's health needs a key of the tenant "default".`;
        throw new TurnpikeError("forbidden", "not_operator", message);
      }
      const [providers, queues, lag] = await Promise.all([
        bus.rpc.call(PROVIDER_HEALTH, { models: modelsInUse() }, BRIEFLY).catch(ifUnavailable),
        Promise.all([
          ...[bus.inbox, bus.tools, bus.compactions, bus.erasures, bus.outbox, bus.downloads].map(depthOf),
          bus.timers.count().then((items) => ({ name: "TIMERS", items })),
        ]),
        projections.lag().catch(ifUnavailable),
      ]);
      return { providers, queues, lag };
    },

    async searchSessions(request, { caller }) {
      await requireKnown(api, caller, request);
      const page = await projections.search(reachOf(caller), request);
      const people = await context.callers.displayNames(page.found.map(({ begunBy }) => begunBy));
      return { ...page, found: page.found.map((one) => ({ ...one, begunBy: people.get(one.begunBy) ?? one.begunBy })) };
    },

    getOutline: awaitingNewSession(bus, async ({ sessionId }, { caller }) => {
      const { after, ...outline } = await projections.shape({ tenant: caller.tenant, sessionId });
      return { ...outline, cursor: formatCursor(bus.log.generation, { after, start: after }) };
    }),

    getNodes: awaitingNewSession(bus, (request, { caller }) => projections.nodes(caller.tenant, request)),
    getStages: awaitingNewSession(bus, (request, { caller }) => projections.stages(caller.tenant, request)),

    getActivity: awaitingNewSession(bus, async ({ sessionId }, { caller, signal }) => {
      const address = { tenant: caller.tenant, sessionId };
      // This throws if the session id is malformed, so that no request is sent for it.
      addressKey(address);
      return bus.rpc.call(ACTIVITY, address, { signal });
    }),
  };
}

function ifUnavailable(error: unknown): undefined {
  if (!(error instanceof TurnpikeError && error.kind === "unavailable")) throw error;
}
