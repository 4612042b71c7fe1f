import type { StageEvidence } from "@turnpike/contracts/evidence";
import { Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";

/** A user's message and what follows it on a branch, or a summary. */
interface Exchange {
  readonly nodes: readonly Node[];
  readonly stages: readonly StageEvidence[];
}

export function exchangesOf(nodes: readonly Node[], stages: readonly StageEvidence[], isRunning: boolean): Exchange[] {
  const runs: Node[][] = [];
  for (const node of nodes) {
    const run = runs.at(-1);
    const opens = node.message?.role === Role.USER || isSummary(node) || (run?.[0] && isSummary(run[0]));
    if (run && !opens) run.push(node);
    else runs.push([node]);
  }
  const left = new Set(stages);
  // From the end, so that a stage that answers a steering message stands beside that one.
  return runs
    .reverse()
    .map((run, index) => {
      const own = [...left].filter((stage) => belongs(stage, run, isRunning && index === 0));
      for (const stage of own) left.delete(stage);
      return { nodes: run, stages: own };
    })
    .reverse();
}

export const isSummary = ({ message }: Node) => message?.role === Role.SYSTEM;

/** An answer that was asked for again has a turn of its own, so the answer's turn counts, and not the question's. */
function belongs({ turn, userNodeId, execution }: StageEvidence, run: readonly Node[], isOpen: boolean): boolean {
  const asked = run.find(({ message }) => message?.role === Role.USER);
  const answers = run.filter((node) => node !== asked && !isSummary(node));
  if (asked && userNodeId !== asked.id) return false;
  if (answers.length > 0) return answers.some((node) => node.turn === turn);
  return asked !== undefined && (!isOpen || !execution?.status);
}
