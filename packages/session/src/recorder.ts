import type { Failure } from "@turnpike/contracts/attempt";
import { type Event, Status } from "@turnpike/contracts/event";
import { type Part, Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import type { SessionState } from "@turnpike/contracts/state";
import { offsetMinutesOf } from "@turnpike/contracts/timestamps";
import { evolve } from "./evolve.ts";
import type { DecisionContext, Policy } from "./policy.ts";

type Kind = NonNullable<Event["kind"]>;
type Payload<Name extends Kind["$case"]> = Extract<Kind, { $case: Name }>["value"];

/** Records the replies that an event calls for in a chat. `before` is the state before the event. */
type ChatListener = (recorder: Recorder, before: SessionState, event: Event) => void;

/** Collects the events of one `decide` and applies each to the state, so that every rule sees the earlier events. */
export class Recorder {
  readonly events: Event[] = [];
  readonly context: DecisionContext;
  /** It changes only when a turn starts, to the agent's newest version. */
  policy: Policy;
  state: SessionState;
  readonly #notifyChat: ChatListener;

  constructor(state: SessionState, context: DecisionContext, notifyChat: ChatListener) {
    this.#notifyChat = notifyChat;
    this.state = state;
    this.context = context;
    this.policy = context.policy;
  }

  record<Name extends Kind["$case"]>(name: Name, value: Payload<Name>): void {
    const event = { kind: { $case: name, value } as Kind };
    this.events.push(event);
    const before = this.state;
    this.state = evolve(before, event);
    if (before.chat) this.#notifyChat(this, before, event);
  }

  /** Adds a child of the active leaf, and returns its id. */
  addNode(role: Role, parts: Part[], details?: Partial<Node>): string {
    const { lastNode, leafId, lastTurn } = this.state;
    const id = `n${lastNode + 1}`;
    const { timestamps, timezone } = this.policy.agent;
    const utcOffsetMinutes = role === Role.USER && timestamps ? offsetMinutesOf(this.context.nowMs, timezone) : 0;
    this.record("nodeAdded", {
      id,
      parentId: leafId,
      turn: lastTurn,
      timeMs: this.context.nowMs,
      message: { role, parts },
      messageId: "",
      sender: undefined,
      model: "",
      usage: undefined,
      firstKeptId: "",
      truncated: false,
      ...(utcOffsetMinutes && { utcOffsetMinutes }),
      ...details,
    });
    return id;
  }

  /** Ends a message with an answer that is not part of the conversation. */
  reply(messageId: string, text: string): void {
    this.record("messageEnded", { messageId, status: Status.COMPLETED, nodeId: "", text, failure: undefined });
  }

  refuse(messageId: string, code: string, message: string): void {
    this.decline(messageId, Status.REFUSED, { code, message });
  }

  /** Ends a message without an answer. */
  decline(messageId: string, status: Status, failure: Failure): void {
    this.record("messageEnded", { messageId, status, nodeId: "", text: "", failure });
  }
}
