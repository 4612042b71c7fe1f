import type { EvalCase, EvalExpectation } from "@turnpike/contracts/eval";
import { type Part, Role } from "@turnpike/contracts/message";
import { callsOf } from "@turnpike/contracts/parts";

/** A point of a conversation at which the assistant has to answer. */
export interface Step {
  /** How many of the case's nodes come before it. */
  readonly position: number;
  /** Undefined at the end of a conversation that stops before the answer. */
  readonly recorded: Part[] | undefined;
  readonly expect: EvalExpectation | undefined;
}

/**
 * A case's steps: each of the assistant's messages that answers a user or a tool. Recordings often end with a user's
 * farewell, so an unanswered last message is a step only if something is expected of it, or if it is the only one.
 */
export function stepsOf({ nodes, expect }: Pick<EvalCase, "nodes" | "expect">): Step[] {
  const steps: Step[] = [];
  let isAsked = false;
  for (const [position, { message }] of nodes.entries()) {
    if (!message || message.role === Role.SYSTEM) continue;
    if (message.role === Role.ASSISTANT && isAsked)
      steps.push({ position, recorded: message.parts, expect: undefined });
    isAsked = message.role !== Role.ASSISTANT;
  }
  if (isAsked && (expect || steps.length === 0)) steps.push({ position: nodes.length, recorded: undefined, expect });
  return steps.map((step, index) => (index === steps.length - 1 ? { ...step, expect } : step));
}

/** Whether the step itself says what a good answer holds. Otherwise only an agent's check or a judge can tell. */
export function hasExpectation({ recorded, expect }: Step): boolean {
  return expect !== undefined || callsOf(recorded).length > 0;
}
