import { createInbox, type Msg } from "@nats-io/transport-node";
import { describeError, type ErrorKind, TurnpikeError } from "@turnpike/contracts/error";
import { ProcedureReply } from "@turnpike/contracts/work";
import type { Codec } from "./codec.ts";
import type { Nats } from "./streams.ts";

/** A question that any replica of a service can answer. It may be asked twice, so it must be safe to repeat. */
export interface Procedure<Request, Response> {
  readonly service: string;
  readonly name: string;
  readonly request: Codec<Request>;
  readonly response: Codec<Response>;
}

export interface CallOptions {
  readonly signal?: AbortSignal;
  /** How long to keep asking while no replica answers. */
  readonly patienceMs?: number;
}

const NO_RESPONDERS = 503;
const RETRY_MS = 100;
const STILL_WORKING = ProcedureReply.encode({ outcome: undefined }).finish();

/**
 * Requests between services. A replica that is slow to answer says that it is still at work, so the caller can tell
 * it from a dead one and ask another within a lease.
 */
export class Procedures {
  readonly #nats: Nats;
  readonly #inbox = createInbox();
  readonly #waiting = new Map<string, (reply: Msg) => void>();
  #calls = 0;

  constructor(nats: Nats) {
    this.#nats = nats;
    nats.connection.subscribe(`${this.#inbox}.*`, {
      callback: (error, reply) => {
        if (!error) this.#waiting.get(reply.subject)?.(reply);
      },
    });
  }

  async call<Request, Response>(
    procedure: Procedure<Request, Response>,
    request: Request,
    { signal, patienceMs = 10_000 }: CallOptions = {},
  ): Promise<Response> {
    signal?.throwIfAborted();
    const { connection, leaseMs } = this.#nats;
    const body = procedure.request.encode(request).finish();
    const reply = `${this.#inbox}.${this.#calls++}`;
    const giveUpAt = performance.now() + patienceMs;
    const { promise, resolve, reject } = Promise.withResolvers<Uint8Array>();
    let timer: NodeJS.Timeout | undefined;
    const askAfter = (delayMs: number) => {
      clearTimeout(timer);
      timer = setTimeout(ask, delayMs);
    };
    const ask = () => {
      if (performance.now() > giveUpAt || connection.isClosed() || connection.isDraining()) {
        const message = `No ${procedure.service} answered within ${patienceMs / 1000} s. Check that it is running.`;
        return reject(new TurnpikeError("unavailable", "service_unavailable", message));
      }
      connection.publish(subjectOf(procedure), body, { reply });
      askAfter(leaseMs);
    };
    this.#waiting.set(reply, (message) => {
      if (message.data.length === 0 && message.headers?.code === NO_RESPONDERS) return askAfter(RETRY_MS);
      const { outcome } = ProcedureReply.decode(message.data);
      if (!outcome) return askAfter(leaseMs);
      if (outcome.$case === "response") return resolve(outcome.value);
      const { kind, failure } = outcome.value;
      reject(new TurnpikeError(kind as ErrorKind, failure?.code ?? "", failure?.message ?? ""));
    });
    const abort = () => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    try {
      ask();
      return procedure.response.decode(await promise);
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(reply);
      signal?.removeEventListener("abort", abort);
    }
  }

  /** Answers a procedure, sharing its calls with the other replicas. Returns the way to stop after those in hand. */
  serve<Request, Response>(
    procedure: Procedure<Request, Response>,
    handler: (request: Request) => Response | Promise<Response>,
  ): () => Promise<void> {
    const { connection, leaseMs } = this.#nats;
    const answering = new Set<Promise<void>>();
    const answer = async (message: Msg) => {
      const heartbeats = setInterval(() => message.respond(STILL_WORKING), leaseMs / 4);
      let outcome: ProcedureReply["outcome"];
      try {
        const response = await handler(procedure.request.decode(message.data));
        outcome = { $case: "response", value: procedure.response.encode(response).finish() };
      } catch (error) {
        const { kind, code } = error instanceof TurnpikeError ? error : { kind: "internal", code: "internal" };
        outcome = { $case: "error", value: { kind, failure: { code, message: describeError(error) } } };
      }
      clearInterval(heartbeats);
      message.respond(ProcedureReply.encode({ outcome }).finish());
    };
    const subscription = connection.subscribe(subjectOf(procedure), {
      queue: procedure.service,
      callback: (error, message) => {
        if (error) return;
        const done: Promise<void> = answer(message).finally(() => answering.delete(done));
        answering.add(done);
      },
    });
    return async () => {
      await subscription.drain();
      await Promise.all(answering);
    };
  }
}

function subjectOf({ service, name }: Pick<Procedure<unknown, unknown>, "service" | "name">): string {
  return `tp.call.${service}.${name}`;
}
