import type { Candidate, Failure } from "@turnpike/contracts/attempt";
import type { Decision, DecisionRequest, Stage } from "@turnpike/contracts/decision";
import type { Lease } from "@turnpike/contracts/event";
import type { ToolDefinition } from "@turnpike/contracts/message";
import type { QueueModeName } from "@turnpike/contracts/queue-modes";

export interface HistoryLimit {
  readonly maxMessages: number;
  readonly maxTokens: number;
}

export interface AgentSettings {
  readonly plan: string;
  readonly prompt: string;
  readonly maxSteps: number;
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
  /** Read-only calls run side by side. */
  readonly readOnly: boolean;
  readonly timeoutMs: number;
  /** The key that declared the tool, and runs it. */
  readonly caller?: string;
}

export interface ModelLimits {
  readonly contextWindow: number;
  readonly maxTokens: number;
}

/** What a session needs to know of its agent and of the installation. No part of it does I/O. */
export interface Policy {
  readonly agent: AgentSettings;
  readonly tools: readonly ToolPolicy[];
  /** Reads on in a long result. A turn with tools of its caller has it, whatever the agent has. */
  readonly readResult?: ToolPolicy;
  needsApproval(tool: string): boolean;
  /** Whether any hook comes before the tool's calls. */
  hasHooks(tool: string): boolean;
  /**
   * The plan's decision, or undefined if it takes I/O and so needs a job. Version zero is the active one.
   * `conversation` is called only if the plan has a decider.
   */
  decideNow(
    plan: string,
    version: number,
    lastStage: Stage | undefined,
    nowMs: number,
    conversation: () => Omit<DecisionRequest, "tenant" | "plan" | "version">,
  ): Decision | undefined;
  candidates(plan: string): readonly Candidate[];
  limits(candidate: Candidate): ModelLimits;
  /** What /model may choose. */
  modelChoices(): readonly string[];
  /** Slow, so it is called only when a length in bytes cannot settle the question. */
  countTokens(text: string): number;
  /** Why no turn can run, such as an agent that has left the config. */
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
