// A gateway's client sends its own system prompt, tools and settings, and the log keeps none of them. So of a gateway
// step's request, only the conversation can be shown.
import { Purpose } from "@turnpike/contracts/event";
import { Message, Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { type GetStepRequestRequest, RequestMatch, StepRequestHead } from "@turnpike/contracts/step_request";
import type { Bus } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import { pathTo } from "@turnpike/session";
import { chooseAttempt, findStep, type LoggedStep } from "./choose.ts";
import { cannotRebuild } from "./neutral-request.ts";
import { commitsOf } from "./steps.ts";

const REASON =
  "This is not the provider's body. It is the conversation that the gateway stored up to this step, in Turnpike's form " +
  "and before any hook. The client's system prompt, tools, settings, inserted text and earlier history are not stored.";

interface GatewayStep extends LoggedStep {
  turn: number;
  /** The last node that its request held, or empty if its messages were not stored. */
  leafId: string;
}

export async function partialRequest(bus: Bus, address: Address, asked: Omit<GetStepRequestRequest, "sessionId">) {
  const { nodes, steps } = await readSession(bus, address);
  const step = await findStep<GatewayStep>(address, asked, async (visit) => steps.forEach(visit));
  const attempt = chooseAttempt(step, asked.attempt).number;
  if (!step.leafId) throw cannotRebuild("The gateway stored none of its messages, as with `storeContent: false`.");
  const messages = pathTo(nodes, step.leafId).flatMap(({ message }) => (message ? [Message.toJSON(message)] : []));
  const body = JSON.stringify({ messages });
  const head = StepRequestHead.create({
    ...{ step: step.number, turn: step.turn, timeMs: step.timeMs, attempt, attempts: [...step.attempts] },
    ...{ match: RequestMatch.PARTIAL, reason: REASON, bytes: Buffer.byteLength(body) },
  });
  return { head, body };
}

/** A step's events are its new messages, its model call, its answer if it got one, and the end of its request. */
async function readSession(bus: Bus, address: Address) {
  const nodes: Node[] = [];
  const steps: GatewayStep[] = [];
  for await (const { commit } of commitsOf(bus, address)) {
    for (const [index, { kind }] of commit.events.entries()) {
      const newest = steps.at(-1);
      if (kind?.$case === "nodeAdded") nodes.push(kind.value);
      else if (kind?.$case === "modelCalled" && kind.value.purpose === Purpose.STEP) {
        const { epoch: number, attempts } = kind.value;
        const next = commit.events[index + 1]?.kind;
        const answer = next?.$case === "nodeAdded" && next.value.message?.role === Role.ASSISTANT && next.value;
        const { id: nodeId = "", parentId: leafId = "", turn = 0 } = answer || {};
        steps.push({
          number,
          turn,
          timeMs: commit.timeMs,
          hasEnded: true,
          attempts,
          record: undefined,
          nodeId,
          leafId,
        });
      } else if (kind?.$case === "requestEnded" && kind.value.epoch === newest?.number && !kind.value.answer) {
        Object.assign(newest, { turn: kind.value.turn, leafId: kind.value.leafId });
      }
    }
  }
  return { nodes, steps };
}
