import type { Msg } from "@nats-io/transport-node";
import { backoffDelayMs } from "@turnpike/concurrency";
import { type Codec, encode } from "@turnpike/contracts/codec";
import { describeError, type ErrorKind, TurnpikeError } from "@turnpike/contracts/error";
import { ProcedureReply } from "@turnpike/contracts/work";
import { InFlight } from "./in-flight.ts";
import type { Nats } from "./streams.ts";
import { carrying, parentOf, traced } from "./tracer.ts";
import { isUnanswered } from "./wire.ts";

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

/** For asking again while no replica of the service is running. */
const BACKOFF = { maxDelayMs: 500 };
/** For a reply's frame, or a request's trace header. */
const ENVELOPE_BYTES = 128;
const STILL_WORKING = encode(ProcedureReply, { outcome: undefined });

/**
 * Requests between services. A replica that is slow to answer says that it is still at work, so the caller can tell
 * it from a dead one and ask another within a lease.
 */
export class Procedures {
  readonly #nats: Nats;

  constructor(nats: Nats) {
    this.#nats = nats;
  }

  async call<Request, Response>(
    procedure: Procedure<Request, Response>,
    request: Request,
    { signal, patienceMs = 10_000 }: CallOptions = {},
  ): Promise<Response> {
    signal?.throwIfAborted();
    const { connection, wire, leaseMs } = this.#nats;
    const body = this.#fitting(procedure, encode(procedure.request, request));
    const span = this.#startSpan(procedure, "client");
    const giveUpAt = performance.now() + patienceMs;
    const { promise, resolve, reject } = Promise.withResolvers<Uint8Array>();
    let timer: NodeJS.Timeout | undefined;
    let retries = 0;
    const askAfter = (delayMs: number) => {
      clearTimeout(timer);
      timer = setTimeout(ask, delayMs);
    };
    const ask = () => {
      if (performance.now() > giveUpAt || connection.isClosed() || connection.isDraining()) {
        const message = `No ${procedure.service} answered within ${patienceMs / 1000} s. Check that it is running.`;
        return reject(new TurnpikeError("unavailable", "service_unavailable", message));
      }
      wire.soon(() => connection.publish(subjectOf(procedure), body, { reply, headers: carrying(span) }));
      askAfter(leaseMs);
    };
    const reply = wire.listen((message) => {
      if (isUnanswered(message)) return askAfter(backoffDelayMs(retries++, BACKOFF));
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
      return procedure.response.decode(await traced(span, () => promise));
    } finally {
      clearTimeout(timer);
      wire.forget(reply);
      signal?.removeEventListener("abort", abort);
    }
  }

  /** For a caller that has another way. Gives undefined unless a replica answers in time, and without an error. */
  tryOnce<Request, Response>(
    procedure: Procedure<Request, Response>,
    request: Request,
    withinMs: number,
  ): Promise<Response | undefined> {
    const { connection, wire } = this.#nats;
    const body = encode(procedure.request, request);
    if (body.length > this.#limit) return Promise.resolve(undefined);
    const span = this.#startSpan(procedure, "client");
    return new Promise((resolve) => {
      const end = (message?: Msg) => {
        span?.end();
        clearTimeout(timer);
        wire.forget(reply);
        const outcome = message && ProcedureReply.decode(message.data).outcome;
        resolve(outcome?.$case === "response" ? procedure.response.decode(outcome.value) : undefined);
      };
      const timer = setTimeout(end, withinMs);
      const reply = wire.listen(end);
      wire.soon(() => connection.publish(subjectOf(procedure), body, { reply, headers: carrying(span) }));
    });
  }

  /** Answers a procedure, sharing its calls with the other replicas. Returns the way to stop after those in hand. */
  serve<Request, Response>(
    procedure: Procedure<Request, Response>,
    handler: (request: Request) => Response | Promise<Response>,
  ): () => Promise<void> {
    const { connection, wire, leaseMs } = this.#nats;
    const answering = new InFlight<number, Promise<unknown>>();
    let calls = 0;
    const answer = async (message: Msg) => {
      const heartbeats = setInterval(() => wire.soon(() => message.respond(STILL_WORKING)), leaseMs / 4);
      let outcome: ProcedureReply["outcome"];
      try {
        const span = this.#startSpan(procedure, "server", parentOf(message));
        const response = await traced(span, async () => handler(procedure.request.decode(message.data)));
        outcome = { $case: "response", value: this.#fitting(procedure, encode(procedure.response, response)) };
      } catch (error) {
        const { kind, code } = error instanceof TurnpikeError ? error : { kind: "internal", code: "internal" };
        outcome = { $case: "error", value: { kind, failure: { code, message: describeError(error) } } };
      }
      clearInterval(heartbeats);
      wire.soon(() => message.respond(encode(ProcedureReply, { outcome })));
    };
    const subscription = connection.subscribe(subjectOf(procedure), {
      queue: procedure.service,
      callback: (error, message) => {
        if (error) return;
        const id = calls++;
        answering.set(
          id,
          answer(message).finally(() => void answering.delete(id)),
        );
      },
    });
    return async () => {
      await subscription.drain();
      await Promise.all(Array.from(answering, ([, done]) => done));
    };
  }

  #startSpan({ service, name }: { service: string; name: string }, kind: "client" | "server", parent?: string) {
    const { tracer } = this.#nats;
    return tracer?.start(`${service}/${name}`, kind, { "rpc.system": "nats", "rpc.method": name }, parent);
  }

  get #limit(): number {
    return (this.#nats.connection.info?.max_payload ?? Infinity) - ENVELOPE_BYTES;
  }

  #fitting({ name }: { name: string }, body: Uint8Array): Uint8Array {
    const limit = this.#limit;
    if (body.length <= limit) return body;
    throw new TurnpikeError(
      "too_large",
      "too_large",
      `A message for ${name} has ${body.length} bytes; NATS takes ${limit}.`,
    );
  }
}

function subjectOf({ service, name }: Pick<Procedure<unknown, unknown>, "service" | "name">): string {
  return `tp.call.${service}.${name}`;
}
