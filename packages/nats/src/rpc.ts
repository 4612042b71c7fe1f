import type { Msg } from "@nats-io/transport-node";
import { backoffDelayMs } from "@turnpike/concurrency";
import { type Codec, encode } from "@turnpike/contracts/codec";
import { describeError, type ErrorKind, TurnpikeError } from "@turnpike/contracts/error";
import { RpcReply } from "@turnpike/contracts/work";
import { isUnanswered } from "./batching-client.ts";
import { InFlight } from "./in-flight.ts";
import type { Nats } from "./streams.ts";
import { parentOf, traced, traceHeaders } from "./tracer.ts";

/** An RPC that any replica of a service can answer. A request may be sent twice, so it must be safe to repeat. */
export interface RpcMethod<Request, Response> {
  readonly service: string;
  readonly name: string;
  readonly request: Codec<Request>;
  readonly response: Codec<Response>;
}

export interface CallOptions {
  readonly signal?: AbortSignal;
  /** How long to keep asking while no replica answers. */
  readonly timeoutMs?: number;
}

/** The back-off between retries while no replica of the service is running. */
const BACKOFF = { maxDelayMs: 500 };
/** The space to leave in a message for the `RpcReply` wrapper of a reply, or the trace header of a request. */
const ENVELOPE_BYTES = 128;
const STILL_WORKING = encode(RpcReply, { outcome: undefined });

/**
 * Requests between services. A replica that is slow to answer sends heartbeats, so the caller can tell it from a dead
 * one. After one lease without a heartbeat, the caller sends the request again.
 */
export class Rpc {
  readonly #nats: Nats;

  constructor(nats: Nats) {
    this.#nats = nats;
  }

  async call<Request, Response>(
    method: RpcMethod<Request, Response>,
    request: Request,
    { signal, timeoutMs = 10_000 }: CallOptions = {},
  ): Promise<Response> {
    signal?.throwIfAborted();
    const { connection, batching, leaseMs } = this.#nats;
    const body = this.#fitting(method, encode(method.request, request));
    const span = this.#startSpan(method, "client");
    const giveUpAt = performance.now() + timeoutMs;
    const { promise, resolve, reject } = Promise.withResolvers<Uint8Array>();
    let timer: NodeJS.Timeout | undefined;
    let retries = 0;
    const askAfter = (delayMs: number) => {
      clearTimeout(timer);
      timer = setTimeout(ask, delayMs);
    };
    const ask = () => {
      if (performance.now() > giveUpAt || connection.isClosed() || connection.isDraining()) {
        const message = `No ${method.service} answered within ${timeoutMs / 1000} s. Check that it is running.`;
        return reject(new TurnpikeError("unavailable", "service_unavailable", message));
      }
      batching.soon(() => connection.publish(subjectOf(method), body, { reply, headers: traceHeaders(span) }));
      askAfter(leaseMs);
    };
    const reply = batching.listen((message) => {
      if (isUnanswered(message)) return askAfter(backoffDelayMs(retries++, BACKOFF));
      const { outcome } = RpcReply.decode(message.data);
      if (!outcome) return askAfter(leaseMs);
      if (outcome.$case === "response") return resolve(outcome.value);
      const { kind, failure } = outcome.value;
      reject(new TurnpikeError(kind as ErrorKind, failure?.code ?? "", failure?.message ?? ""));
    });
    const abort = () => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    try {
      ask();
      return method.response.decode(await traced(span, () => promise));
    } finally {
      clearTimeout(timer);
      batching.forget(reply);
      signal?.removeEventListener("abort", abort);
    }
  }

  /**
   * Sends one request, for a caller that has a fallback. Resolves with undefined unless a replica answers successfully
   * within `withinMs`.
   */
  tryOnce<Request, Response>(
    method: RpcMethod<Request, Response>,
    request: Request,
    withinMs: number,
  ): Promise<Response | undefined> {
    const { connection, batching } = this.#nats;
    const body = encode(method.request, request);
    if (body.length > this.#limit) return Promise.resolve(undefined);
    const span = this.#startSpan(method, "client");
    return new Promise((resolve) => {
      const end = (message?: Msg) => {
        span?.end();
        clearTimeout(timer);
        batching.forget(reply);
        const outcome = message && RpcReply.decode(message.data).outcome;
        resolve(outcome?.$case === "response" ? method.response.decode(outcome.value) : undefined);
      };
      const timer = setTimeout(end, withinMs);
      const reply = batching.listen(end);
      batching.soon(() => connection.publish(subjectOf(method), body, { reply, headers: traceHeaders(span) }));
    });
  }

  /**
   * Serves a method, sharing its calls with the other replicas. Returns a function that stops taking calls and waits
   * for those in progress.
   */
  serve<Request, Response>(
    method: RpcMethod<Request, Response>,
    handler: (request: Request) => Response | Promise<Response>,
  ): () => Promise<void> {
    const { connection, batching, leaseMs } = this.#nats;
    const answering = new InFlight<number, Promise<unknown>>();
    let calls = 0;
    const answer = async (message: Msg) => {
      const heartbeats = setInterval(() => batching.soon(() => message.respond(STILL_WORKING)), leaseMs / 4);
      let outcome: RpcReply["outcome"];
      try {
        const span = this.#startSpan(method, "server", parentOf(message));
        const response = await traced(span, async () => handler(method.request.decode(message.data)));
        outcome = { $case: "response", value: this.#fitting(method, encode(method.response, response)) };
      } catch (error) {
        const { kind, code } = error instanceof TurnpikeError ? error : { kind: "internal", code: "internal" };
        outcome = { $case: "error", value: { kind, failure: { code, message: describeError(error) } } };
      }
      clearInterval(heartbeats);
      batching.soon(() => message.respond(encode(RpcReply, { outcome })));
    };
    const subscription = connection.subscribe(subjectOf(method), {
      queue: method.service,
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

function subjectOf({ service, name }: Pick<RpcMethod<unknown, unknown>, "service" | "name">): string {
  return `tp.call.${service}.${name}`;
}
