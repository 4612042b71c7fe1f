import type { ApprovalRequested } from "@turnpike/contracts/approval";
import { TurnpikeError } from "@turnpike/contracts/error";
import { visibleArguments } from "@turnpike/contracts/parts";
import { type Outcome, SessionServiceDefinition, type Update } from "@turnpike/contracts/session_service";
import { reachesSession } from "@turnpike/hosted-sessions";
import type { ApiCall } from "@turnpike/service-kit";
import { z } from "zod";
import { handlersOf } from "../api-service.ts";
import { findMessage } from "../model-api/find-message.ts";
import { Wait } from "../model-api/wait.ts";
import type { Result } from "./result.ts";
import type { RequestScope, ToolCall } from "./tool.ts";

/** The default is under the 60 s after which many clients give a call up. */
export const waitSeconds = z.int().min(1).max(3600).default(50).describe("How long to wait for the answer.");

/**
 * A call that meets an approval returns after this long. It does not return at once, because a call that joins a turn
 * reads the turn's earlier approvals before it reads how they ended.
 */
const APPROVAL_WAIT_MS = 1000;

/** How far a message has got. */
export interface Followed {
  sessionId: string;
  messageId: string;
  outcome?: Outcome;
  readonly approvals: Map<number, ApprovalRequested>;
}

/** Sends a message, and follows it to its outcome, to an approval, or until the time is up. */
export function followNew(
  chat: (call: ApiCall) => AsyncIterable<Update>,
  call: ToolCall,
  seconds: number,
): Promise<Followed> {
  return follow(chat, call, seconds, { sessionId: "", messageId: "", approvals: new Map() }, APPROVAL_WAIT_MS);
}

/** Follows a stored message to its outcome, or until the time is up. Undefined if the session has no such message. */
export async function followStored(
  { context, services }: RequestScope,
  call: ToolCall,
  { sessionId, token }: { readonly sessionId: string; readonly token: string },
  seconds: number,
): Promise<Followed | undefined> {
  if (!(await reachesSession(context.bus, call.caller, sessionId))) return undefined;
  const found = await findMessage(context.bus, { tenant: call.caller.tenant, sessionId }, token);
  if (!found) return undefined;
  const watch = (waiting: ApiCall) => handlersOf(services, SessionServiceDefinition).watch(found.watched, waiting);
  return follow(watch, call, seconds, { ...found.watched, approvals: new Map() }, Infinity);
}

async function follow(
  open: (call: ApiCall) => AsyncIterable<Update>,
  { caller, signal, progress }: ToolCall,
  seconds: number,
  followed: Followed,
  approvalWaitMs: number,
): Promise<Followed> {
  const { approvals } = followed;
  const endsAt = performance.now() + 1000 * seconds;
  using wait = new Wait(signal);
  const setTimer = () =>
    wait.start(Math.min(Math.max(1, endsAt - performance.now()), approvals.size > 0 ? approvalWaitMs : Infinity));
  const begin = () => {
    progress.report(`Working in session ${followed.sessionId}`);
    setTimer();
  };
  if (followed.messageId) begin();
  try {
    for await (const { kind } of open({ caller, signal: wait.signal })) {
      if (kind?.$case === "accepted") {
        Object.assign(followed, kind.value);
        begin();
      } else if (kind?.$case === "outcome") {
        followed.outcome = kind.value;
      } else if (kind?.$case === "events") {
        for (const { kind: event } of kind.value.events) {
          if (event?.$case === "approvalRequested") approvals.set(event.value.number, event.value);
          else if (event?.$case === "approvalEnded") approvals.delete(event.value.number);
        }
        progress.read(kind.value.events);
        setTimer();
      }
    }
  } catch (error) {
    // When a replica stops, the turn goes on, and another replica can give its answer.
    if (!(followed.messageId && error instanceof TurnpikeError && error.code === "draining")) throw error;
  }
  return followed;
}

/** The result for work that has not ended. `howToWait` is the call that waits for it. */
export function pendingResult(followed: Followed | undefined, howToWait: string): Result {
  const approvals = Array.from(followed?.approvals.values() ?? [], ({ number, call }) => ({
    id: `${followed?.sessionId}.${number}`,
    name: call?.name ?? "",
    arguments: visibleArguments(call),
  }));
  if (approvals.length === 0) return { status: "running", next: `It is still working. Call ${howToWait}.` };
  const next = `A person must approve or deny this in Turnpike. Tell your user, and then call ${howToWait}.`;
  return { status: "waiting_for_approval", approvals, next };
}
