import { TurnpikeError } from "@turnpike/contracts/error";
import { AgentPrompt } from "@turnpike/contracts/request_record";
import type { SessionState } from "@turnpike/contracts/state";
import type { Address } from "@turnpike/nats";
import type { ModelRequest } from "@turnpike/providers";
import type { ServiceContext } from "@turnpike/service-kit";
import { CURRENT_PROMPT } from "@turnpike/service-kit/runner-rpc";
import { countRecalled, type PromptPolicy, stepCall } from "@turnpike/session";
import { audiencesOfSession, readMemories } from "@turnpike/tools";
import { loadContent } from "./contents.ts";
import { withSecrets } from "./prompt-secrets.ts";
import type { RecordedStep } from "./steps.ts";

export type ReadContext = Pick<ServiceContext, "bus" | "config">;

export interface NeutralRequest {
  /** As it was before the `beforeModel` hooks. Its files are the names of blobs. */
  readonly request: ModelRequest;
  /** The agent is the config's and the reader is a tenant, so a placeholder stands for its prompt. */
  readonly hidesPrompt: boolean;
  /** The prompt or the tools have "[secret]" where the provider got one of the config's secrets. */
  readonly hidesSecret: boolean;
  /** The step has no record, and a `beforeModel` hook applies to its agent now. */
  readonly mayHaveBeenEdited: boolean;
  /** How many of the memories that the step could recall are gone. */
  readonly forgotten: number;
}

/**
 * A step's request in the form that every protocol is translated from.
 *
 * @param isOperator Only the operator is shown the prompt of the config's agents, and the config's secrets.
 */
export async function neutralRequest(
  context: ReadContext,
  address: Address,
  { state, started, record }: RecordedStep,
  isOperator: boolean,
): Promise<NeutralRequest> {
  const { bus, config } = context;
  const asked = { tenant: address.tenant, agent: state.info?.agent ?? "", agentRef: state.turn?.agentRef };
  const source = record ? { ...record, hasHooks: false } : await bus.rpc.call(CURRENT_PROMPT, asked);
  const stored = AgentPrompt.decode(await requireContent(context, source.prompt, "prompt and tools"));
  const { text, timestamps, tools, readResult, hidesSecret } = withSecrets(
    stored,
    isOperator ? config().tools.mask : [],
  );
  const hidesPrompt = !isOperator && !state.info?.ownAgent && text !== "";
  const recalls = record ? record.memories > 0 : state.context.some(({ recall }) => recall?.memories.length);
  const policy: PromptPolicy = {
    agent: { prompt: hidesPrompt ? "[the operator's prompt]" : text, timestamps },
    tools: tools.map((definition) => ({ definition })),
    readResult: readResult && { definition: readResult },
    memory: recalls ? await memoriesOf(context, address, state) : undefined,
  };
  return {
    request: stepCall(state, policy, started).request,
    hidesPrompt,
    hidesSecret: hidesSecret && !hidesPrompt,
    mayHaveBeenEdited: source.hasHooks,
    forgotten: record ? Math.max(0, record.memories - countRecalled(state, policy)) : 0,
  };
}

function memoriesOf({ bus, config }: ReadContext, address: Address, state: SessionState) {
  return readMemories(bus, address.tenant, audiencesOfSession(address, state, config().identities));
}

export async function requireContent({ bus }: ReadContext, digest: string, what: string): Promise<Buffer> {
  const content = await loadContent(bus.control, digest);
  if (content) return content;
  throw cannotRebuild(`Its ${what} could not be stored when it ran. The turn-runner's log says why.`);
}

export function cannotRebuild(reason: string): TurnpikeError {
  return new TurnpikeError("not_found", "cannot_rebuild", `The request of this step cannot be rebuilt. ${reason}`);
}
