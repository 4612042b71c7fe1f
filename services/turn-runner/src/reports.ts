import { parseCandidate } from "@turnpike/contracts/candidates";
import { TurnpikeError } from "@turnpike/contracts/error";
import { SessionInfo } from "@turnpike/contracts/event";
import { Turn } from "@turnpike/contracts/state";
import { ACTIVITY, CURRENT_PROMPT, PROVIDER_HEALTH } from "@turnpike/service-kit/runner-rpc";
import { reportActivity } from "@turnpike/session";
import { policyForPrompt } from "./recall.ts";
import type { Runner } from "./runner.ts";

/**
 * Serves the RPCs for a session's activity, an agent's prompt and provider health. Returns a function that stops serving.
 */
export function serveReports(runner: Runner): () => Promise<unknown> {
  const { bus, store, inference } = runner;
  const stops = [
    bus.rpc.serve(ACTIVITY, async (address) => {
      const { state } = await store.load(address, store.cached(address));
      if (state.info?.agent) return reportActivity(state, await policyForPrompt(runner, address, state));
      throw new TurnpikeError("not_found", "unknown_session", `There is no hosted session ${address.sessionId}.`);
    }),
    bus.rpc.serve(CURRENT_PROMPT, async ({ tenant, agent, agentRef }) => {
      const info = SessionInfo.create({ agent, ownAgent: agentRef?.own });
      const policy = await runner.policies.get(tenant, { info, turn: Turn.create({ agentRef }), settings: undefined });
      if (policy.fault) throw new TurnpikeError("not_found", policy.fault.code, policy.fault.message);
      return { prompt: await runner.requests.storePrompt(policy), hasHooks: runner.hooks.has("beforeModel", info) };
    }),
    bus.rpc.serve(PROVIDER_HEALTH, (request) => ({
      models: request.models.map((model) => ({ model, ...inference.health(parseCandidate(model)) })),
    })),
  ];
  return () => Promise.all(stops.map((stop) => stop()));
}
