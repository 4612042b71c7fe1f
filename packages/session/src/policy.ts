import type { AgentRef } from "@turnpike/contracts/agent";
import type { Candidate, Failure } from "@turnpike/contracts/attempt";
import type { Decision, DecisionRequest, Stage } from "@turnpike/contracts/decision";
import type { Lease } from "@turnpike/contracts/event";
import type { Memory } from "@turnpike/contracts/memory";
import type { Message, ToolDefinition } from "@turnpike/contracts/message";
import type { QueueModeName } from "@turnpike/contracts/queue-modes";

export interface HistoryLimit {
  readonly maxMessages: number;
  readonly maxTokens: number;
}

export interface AgentSettings {
  readonly plan: string;
  /** The plans and models that `/model` may choose from. */
  readonly models: readonly string[];
  readonly prompt: string;
  readonly maxSteps: number;
  /** Whether the model is told when each of the user's messages was sent. */
  readonly timestamps?: boolean;
  readonly timezone?: string | undefined;
  readonly workers: readonly string[];
  readonly approval: { readonly by: readonly string[]; readonly timeoutMs: number };
  readonly queue: { readonly mode?: QueueModeName | undefined; readonly maxMessages: number };
  readonly history: { readonly dm: HistoryLimit; readonly group: HistoryLimit };
  readonly compaction: {
    readonly enabled: boolean;
    readonly threshold: number;
    readonly summaryMaxTokens: number;
    readonly preserveRecent: number;
    readonly model?: string | undefined;
    readonly timeoutMs: number;
  };
}

export interface ToolPolicy {
  readonly definition: ToolDefinition;
  /** Read-only calls may run concurrently. */
  readonly readOnly: boolean;
  readonly timeoutMs: number;
  /** For a tool that the caller runs itself: the API key that declared it. */
  readonly caller?: string;
}

export interface CheckPolicy {
  readonly owner: "agent" | "worker";
  readonly kind: "command" | "url" | "model";
  readonly timeoutMs: number;
  /** For a check by a model: that model, as "provider/model", and what it is to look for. */
  readonly grader?: { readonly model: string; readonly rubric: string } | undefined;
}

export interface ModelLimits {
  readonly contextWindow: number;
  readonly maxTokens: number;
}

/** The long-term memories that one session may be shown. */
export interface RecallSource {
  get(id: string): Memory | undefined;
  /** The few that bear on a message, the best first. */
  relevantTo(message: string): readonly Memory[];
}

/** The part of a policy that a step's request is built from. Each step records it, so that it can be built again. */
export interface PromptPolicy {
  readonly agent: Pick<AgentSettings, "prompt" | "timestamps">;
  readonly tools: readonly Pick<ToolPolicy, "definition">[];
  readonly readResult?: Pick<ToolPolicy, "definition"> | undefined;
  readonly memory?: Pick<RecallSource, "get"> | { readonly error: string } | undefined;
}

/** What a session needs to know about its agent and the installation. None of these members does I/O. */
export interface Policy {
  readonly agent: AgentSettings;
  /** The version of the agent that this policy is of. */
  readonly agentRef?: AgentRef | undefined;
  /** The policy for the next turn, if the running turn's version has been replaced. */
  readonly next?: Policy | undefined;
  readonly tools: readonly ToolPolicy[];
  /**
   * The tool that reads more of a long result. A turn with caller-declared tools gets it even if the agent lacks it.
   */
  readonly readResult?: ToolPolicy;
  /** The checks of a final answer, in order: the agent's own, and then in a task its worker's. */
  checks(worker: string | undefined): readonly CheckPolicy[];
  needsApproval(tool: string): boolean;
  /** Whether any hook runs before a call to this tool. */
  hasHooks(tool: string): boolean;
  /**
   * Returns the plan's decision, or undefined if deciding takes I/O and so needs a job. Version zero means the active
   * version. `conversation` is called only if the plan has a decider.
   */
  decideNow(
    plan: string,
    version: number,
    lastStage: Stage | undefined,
    nowMs: number,
    conversation: () => Omit<DecisionRequest, "tenant" | "plan" | "version">,
  ): Decision | undefined;
  /** Keeps a stage on the primary group if its prompt cache makes that cheaper. Most plans never call `prompt`. */
  weighCache?(
    decision: Decision,
    lastStage: Stage | undefined,
    nowMs: number,
    prompt: () => { readonly messages: readonly Message[]; readonly tools: readonly ToolDefinition[] },
  ): Decision;
  candidates(plan: string): readonly Candidate[];
  limits(candidate: Candidate): ModelLimits;
  /** Slow, so it is called only when a length in bytes cannot settle the question. */
  countTokens(text: string): number;
  /** The memories of this session, or why they could not be read. Absent if there are none to recall. */
  readonly memory?: RecallSource | { readonly error: string } | undefined;
  /** Set if no turn can run, for example because the agent was removed from the config. */
  readonly fault?: Failure;
}

/** Everything outside the session that a decision depends on. */
export interface DecisionContext {
  readonly policy: Policy;
  readonly nowMs: number;
  /** The sequence of the session's newest commit. */
  readonly head: number;
  /** The lease that this replica can take, if the session comes to need one. */
  readonly lease: Lease | undefined;
}
