import { strict as assert } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { TurnpikeError } from "@turnpike/contracts/error";
import { Status } from "@turnpike/contracts/event";
import { Role } from "@turnpike/contracts/message";
import { textOf } from "@turnpike/contracts/parts";
import { type Accepted, type SendRequest, SessionServiceDefinition } from "@turnpike/contracts/session_service";
import type { FakeScript } from "@turnpike/testkit/fake-provider";
import { KEYS, outcomeOf, type Replica, SERVICES, Stack } from "./stack.ts";

type ServiceName = (typeof SERVICES)[number];

/** What one caller sent and was told. */
export interface Conversation {
  sessionId: string;
  readonly startedMs: number;
  readonly sent: string[];
  readonly answers: string[];
}

const SESSIONS = 32;
const CHUNK_PAUSE_MS = 45;

/** The first is asked for directly, and the second goes through the queue. */
const TOOL_CALLS = [{ name: "clock" }, { name: "search_history", arguments: { query: "answer" } }];

/** Every second message needs tools. Each answer names its message, and comes slowly enough to be cut. */
const script: FakeScript = ({ last, lastUserText, tools }) => {
  if (tools.length === 0) return "a summary";
  if (last.role === "user" && lastUserText.endsWith("b")) return { toolCalls: TOOL_CALLS };
  async function* text() {
    for (const piece of ["answer", " to", " "]) {
      yield piece;
      await sleep(CHUNK_PAUSE_MS);
    }
    yield lastUserText;
  }
  return { text: text() };
};

/** Two replicas of each service, under a load that uses all of them. */
export class BusyCluster {
  readonly stack: Stack;
  readonly #replicas = new Map<ServiceName, Replica[]>();
  #runs = 0;

  private constructor(stack: Stack) {
    this.stack = stack;
  }

  static async start(): Promise<BusyCluster> {
    const main = {
      plan: "auto",
      tools: { allow: ["clock", "search_history"] },
      history: { dm: { maxMessages: 6 } },
      compaction: { preserveRecent: 2 },
    };
    const config = {
      plans: { auto: { mode: "difficulty" as const, regular: ["fake/small"], primary: ["fake/large"] } },
      agents: { main },
    };
    const cluster = new BusyCluster(await Stack.start({ idle: true, config, fake: { script, record: false } }));
    for (const service of SERVICES) {
      cluster.#replicas.set(service, await Promise.all([0, 1].map(() => cluster.stack.serve(service))));
    }
    return cluster;
  }

  /** Replaces one replica of a point's service with one that signals itself on its nth visit there. */
  async arm(point: string, signal: "SIGKILL" | "SIGSTOP", visit: number): Promise<Replica> {
    const service = point.split(".")[0] as ServiceName;
    const [old, other] = this.#replicas.get(service) ?? [];
    // Only the first projector to start is active, so that has to be the armed one.
    await Promise.all([old?.kill(), service === "projector" && other?.kill()]);
    const armed = await this.stack.serve(service, { TURNPIKE_FAULT: `${point}:${signal}:${visit}` });
    if (service === "projector") await this.settled();
    const healthy = service === "projector" || !other ? await this.stack.serve(service) : other;
    this.#replicas.set(service, [armed, healthy]);
    return armed;
  }

  /** Starts a healthy replica in place of one that has died. */
  async replace(dead: Replica): Promise<void> {
    for (const [service, replicas] of this.#replicas) {
      if (replicas[0] === dead) replicas[0] = await this.stack.serve(service);
    }
  }

  /** Each session sends two messages back to back and awaits both, again and again until `until` has resolved. */
  async run(until: Promise<unknown>): Promise<Conversation[]> {
    let over = false;
    void until.then(() => {
      over = true;
    });
    const run = this.#runs++;
    const converse = async (index: number): Promise<Conversation> => {
      const conversation: Conversation = { sessionId: "", startedMs: Date.now(), sent: [], answers: [] };
      for (let round = 0; round === 0 || !over; round++) {
        const accepted: Accepted[] = [];
        for (const text of [`${round}a`, `${round}b`]) {
          const request: Partial<SendRequest> = {
            agent: "main",
            session: `${run}-${index}`,
            text,
            idempotencyKey: text,
          };
          accepted.push(await this.#anyIngress(index, (sessions) => sessions.send(request)));
          conversation.sent.push(text);
        }
        for (const one of accepted) {
          const { text, failure } = await this.#anyIngress(index, (sessions) => outcomeOf(sessions.watch(one)));
          conversation.answers.push(failure?.message ?? text);
          conversation.sessionId = one.sessionId;
        }
      }
      return conversation;
    };
    return Promise.all(Array.from({ length: SESSIONS }, (_, index) => converse(index)));
  }

  /** Holds the callers' records against the log and the projections. */
  async check(conversations: readonly Conversation[]): Promise<void> {
    for (const { sessionId, sent, answers } of conversations) {
      assert.deepEqual(
        answers,
        sent.map((text) => `answer to ${text}`),
      );
      const endings = await this.stack.events(sessionId, "messageEnded");
      assert.deepEqual(
        endings.map(({ messageId, status }) => [messageId, status]),
        sent.map((text) => [text, Status.COMPLETED]),
      );

      const nodes = await this.stack.events(sessionId, "nodeAdded");
      const story = nodes.flatMap(({ message }) => (message?.role === Role.SYSTEM ? [] : [textOf(message?.parts)]));
      const wanted = sent.flatMap((text) => [text, ...(text.endsWith("b") ? ["", "", ""] : []), `answer to ${text}`]);
      assert.deepEqual(story, wanted);
      assert.deepEqual(
        nodes.slice(1).map(({ parentId }) => parentId),
        nodes.slice(0, -1).map(({ id }) => id),
      );

      const tree = await this.#anyIngress(0, (sessions) => sessions.getTree({ sessionId }));
      assert.deepEqual(
        tree.nodes.slice(0, nodes.length).map(({ id }) => id),
        nodes.map(({ id }) => id),
      );
    }
  }

  /** Resolves once the projections have caught up. */
  settled(): Promise<unknown> {
    return this.#anyIngress(0, (sessions) => sessions.list({ limit: 1 }));
  }

  /** As a caller behind a load balancer would: a request that gets no answer goes to the other replica. */
  async #anyIngress<Result>(first: number, request: (sessions: Stack["sessions"]) => Promise<Result>): Promise<Result> {
    for (let index = first; ; index++) {
      const url = this.#replicas.get("ingress")?.[index % 2]?.url;
      try {
        return await request(this.stack.client(SessionServiceDefinition, KEYS.admin.secret, url));
      } catch (error) {
        if (!(error instanceof TurnpikeError && error.kind === "unavailable") || index > first + 10) throw error;
      }
    }
  }
}
