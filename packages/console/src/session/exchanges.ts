import type { StageEvidence } from "@turnpike/contracts/evidence";
import { Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";

/** One row of the conversation: a summary, or a user's message with the nodes that follow it on the branch. */
interface Exchange {
  readonly nodes: readonly Node[];
  readonly stages: readonly StageEvidence[];
}

/** Groups a branch's nodes into exchanges, each with the stages that answered it. */
export function exchangesOf(nodes: readonly Node[], stages: readonly StageEvidence[], isRunning: boolean): Exchange[] {
  const runs: Node[][] = [];
  for (const node of nodes) {
    const run = runs.at(-1);
    const opens = node.message?.role === Role.USER || isSummary(node) || (run?.[0] && isSummary(run[0]));
    if (run && !opens) run.push(node);
    else runs.push([node]);
  }
  const left = new Set(stages);
  // Assign stages from the last exchange backwards, so a stage that answers a steering message is shown beside it.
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

/**
 * Whether a stage belongs to an exchange. A regenerated answer has a turn of its own, so the stage's turn is compared
 * with that of the answers, not that of the question.
 */
function belongs({ turn, userNodeId, execution }: StageEvidence, run: readonly Node[], isOpen: boolean): boolean {
  const asked = run.find(({ message }) => message?.role === Role.USER);
  const answers = run.filter((node) => node !== asked && !isSummary(node));
  if (asked && userNodeId !== asked.id) return false;
  if (answers.length > 0) return answers.some((node) => node.turn === turn);
  return asked !== undefined && (!isOpen || !execution?.status);
}
