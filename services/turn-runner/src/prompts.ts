import { Catalog } from "@turnpike/contracts/catalog";
import { TurnpikeError } from "@turnpike/contracts/error";
import { SessionState } from "@turnpike/contracts/state";
import { PROMPT_OF } from "@turnpike/service-kit/runner-rpc";
import type { Runner } from "./runner.ts";

/** Tells a regression run the prompt and the tools that a real turn on a version or a draft would have. */
export function servePrompts({ bus, policies }: Runner): () => Promise<void> {
  return bus.rpc.serve(PROMPT_OF, async ({ tenant, agent, ref }) => {
    const info = { agent, ownAgent: ref?.own, draft: !!ref?.draft };
    const policy = await policies.get(tenant, SessionState.create({ info, turn: { agentRef: ref } }));
    if (policy.fault) throw new TurnpikeError("invalid", policy.fault.code, policy.fault.message);
    // A turn whose version cannot be had goes on with the newest. A test of that version must not.
    if (policy.agentRef?.version !== ref?.version || policy.agentRef?.draft !== ref?.draft) {
      throw new TurnpikeError("not_found", "unknown_version", `That version of agent "${agent}" is not stored whole.`);
    }
    return Catalog.create({ instructions: policy.agent.prompt, tools: [...policy.tools] });
  });
}
