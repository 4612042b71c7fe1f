import { setTimeout as sleep } from "node:timers/promises";
import type { Client, Definition } from "@turnpike/client";
import { TurnpikeError } from "@turnpike/contracts/error";
import { type Accepted, SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { type FakeDecider, startFakeDecider } from "@turnpike/testkit/fake-decider";
import type { FakeScript } from "@turnpike/testkit/fake-provider";
import type { Env } from "../process.ts";
import { KEYS, outcomeOf, type Replica, SERVICES, Stack } from "../stack.ts";
import { startWorld } from "../tool-use.ts";
import type { NatsCluster } from "./nats-cluster.ts";

export type ServiceName = (typeof SERVICES)[number];
export type Key = (typeof KEYS)["admin" | "other"];

/** What one caller sent and was told. */
export interface Conversation {
  readonly key: Key;
  readonly startedMs: number;
  sessionId: string;
  readonly sent: string[];
  readonly answers: string[];
}

const SESSIONS = 32;
const CHUNK_PAUSE_MS = 45;
const CALLER_TIMEOUT_MS = 120_000;

export const usesTools = (text: string) => text.endsWith("b");

/** Each answer names its message, and comes slowly enough to be cut. The clock is soon asked directly. */
const script: FakeScript = ({ last, lastUserText: id, tools }) => {
  if (tools.length === 0) return "a summary";
  if (last.role === "user" && usesTools(id))
    return { toolCalls: [{ name: "clock" }, { name: "world__charge", arguments: { id } }] };
  async function* text() {
    for (const piece of ["answer", " to", " "]) {
      yield piece;
      await sleep(CHUNK_PAUSE_MS);
    }
    yield id;
  }
  return { text: text() };
};

/**
 * Two replicas of each service, under a load from two tenants that uses tools and summaries. Half of the sessions
 * use the local decider. The other half use an external one, which keeps the routers busy.
 */
export class BusyCluster {
  readonly stack: Stack;
  readonly world: Awaited<ReturnType<typeof startWorld>>;
  /** Of all runs so far. */
  answered = 0;
  readonly #replicas = new Map<ServiceName, Replica[]>();
  readonly #judge: FakeDecider;
  #runs = 0;

  private constructor(stack: Stack, world: BusyCluster["world"], judge: FakeDecider) {
    this.stack = stack;
    this.world = world;
    this.#judge = judge;
  }

  /** With `shadow`, the plan that has the local decider is shadowed. */
  static async start(nats?: NatsCluster, shadow?: { rate: number; judge: { url: string } }): Promise<BusyCluster> {
    const [world, judge] = await Promise.all([startWorld(), startFakeDecider()]);
    const tools = { allow: ["clock", "world__charge"] };
    const auto = { mode: "difficulty" as const, regular: ["fake/small"], primary: ["fake/large"] };
    const agent = { tools, history: { dm: { maxMessages: 8 } }, compaction: { preserveRecent: 2 } };
    const config = {
      runtime: { streamReplicas: nats?.nodes.length ?? 1 },
      mcpServers: { world: { ...world.entry, connectTimeoutMs: 50_000 } },
      deciders: { judge: { ...judge.entry("custom"), protocol: "custom" as const } },
      plans: { auto: { ...auto, shadow }, judged: { ...auto, decider: "judge" } },
      agents: { main: { ...agent, plan: "auto" }, judged: { ...agent, plan: "judged" } },
    };
    const cluster = new BusyCluster(
      await Stack.start({ idle: true, nats, config, fake: { script, record: false } }),
      world,
      judge,
    );
    try {
      for (const service of SERVICES) {
        cluster.#replicas.set(service, await Promise.all([0, 1].map(() => cluster.stack.serve(service))));
      }
      return cluster;
    } catch (error) {
      await cluster.stop();
      throw error;
    }
  }

  replicas(service: ServiceName): Replica[] {
    return this.#replicas.get(service) ?? [];
  }

  /** Kills a replica if it is still there, and starts another in its place. */
  async replace(service: ServiceName, index: number, env?: Env): Promise<Replica> {
    await this.replicas(service)[index]?.kill();
    const replica = await this.stack.serve(service, env);
    this.replicas(service)[index] = replica;
    return replica;
  }

  /** Makes the first replica of a point's service one that signals itself on its nth visit there. */
  async arm(point: string, signal: "SIGKILL" | "SIGSTOP", visit: number): Promise<[Replica, ServiceName]> {
    const service = point.split(".")[0] as ServiceName;
    // Only one projector is active, and that has to be the armed one.
    if (service === "projector") await this.replicas(service)[1]?.kill();
    const armed = await this.replace(service, 0, { TURNPIKE_FAULT: `${point}:${signal}:${visit}` });
    if (service === "projector") await this.settled().then(() => this.replace(service, 1));
    return [armed, service];
  }

  /** Each session sends two messages back to back and awaits both, again and again until `until` has resolved. */
  run(until: Promise<unknown>): Promise<Conversation[]> {
    let over = false;
    void Promise.allSettled([until]).then(() => {
      over = true;
    });
    const run = this.#runs++;
    const converse = async (index: number): Promise<Conversation> => {
      // The two tenants use the same session names and idempotency keys.
      const [key, session] = [index % 2 ? KEYS.other : KEYS.admin, `${run}-${index >> 1}`];
      const agent = (index >> 2) % 2 ? "judged" : "main";
      const ask = <Result>(request: (sessions: Stack["sessions"]) => Promise<Result>) =>
        this.ask(SessionServiceDefinition, key, request, index >> 1);
      const conversation: Conversation = { key, startedMs: Date.now(), sessionId: "", sent: [], answers: [] };
      for (let round = 0; round === 0 || !over; round++) {
        const accepted: Accepted[] = [];
        for (const idempotencyKey of [`${round}a`, `${round}b`]) {
          const text = `${key.tenant}-${session}-${idempotencyKey}`;
          accepted.push(await ask((sessions) => sessions.send({ agent, session, text, idempotencyKey })));
          conversation.sent.push(text);
        }
        for (const one of accepted) {
          const { text, failure } = await ask((sessions) => outcomeOf(sessions.watch(one)));
          conversation.answers.push(failure?.message ?? text);
          conversation.sessionId = one.sessionId;
          this.answered++;
        }
      }
      return conversation;
    };
    return Promise.all(Array.from({ length: SESSIONS }, (_, index) => converse(index)));
  }

  /** Resolves once the projections have caught up. */
  settled(): Promise<unknown> {
    return this.ask(SessionServiceDefinition, KEYS.admin, (sessions) => sessions.list({ limit: 1 }));
  }

  /** As a caller behind a load balancer would: a request that is told to retry goes to the other ingress. */
  async ask<D extends Definition, Result>(
    definition: D,
    key: Key,
    request: (client: Client<D>) => Promise<Result>,
    first = 0,
  ): Promise<Result> {
    const giveUpAt = Date.now() + CALLER_TIMEOUT_MS;
    for (let index = first; ; index++) {
      try {
        return await request(this.stack.client(definition, key.secret, this.replicas("ingress")[index % 2]?.url));
      } catch (error) {
        if (!(error instanceof TurnpikeError && error.kind === "unavailable") || Date.now() > giveUpAt) throw error;
        if (index > first) await sleep(100);
      }
    }
  }

  async stop(): Promise<void> {
    await this.stack.stop();
    this.world.close();
    await this.#judge.close();
  }
}
