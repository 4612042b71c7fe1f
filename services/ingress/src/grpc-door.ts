import type { Readable } from "node:stream";
import { Metadata, ServerInterceptingCall, type ServerInterceptor } from "@grpc/grpc-js";
import type { ErrorKind, TurnpikeError } from "@turnpike/contracts/error";
import { MAX_BODY_BYTES } from "@turnpike/http";
import type { Caller, MessageType, ServiceContext } from "@turnpike/service";
import { forCaller } from "@turnpike/service";
import { Status } from "nice-grpc";
import { NO_TENANT, type Pass } from "./door.ts";
import type { Front } from "./front.ts";
import { decodeRequest } from "./grpc-message.ts";

const STATUS: Record<ErrorKind, Status> = {
  invalid: Status.INVALID_ARGUMENT,
  unauthenticated: Status.UNAUTHENTICATED,
  forbidden: Status.PERMISSION_DENIED,
  not_found: Status.NOT_FOUND,
  conflict: Status.ABORTED,
  too_large: Status.RESOURCE_EXHAUSTED,
  exhausted: Status.RESOURCE_EXHAUSTED,
  unavailable: Status.UNAVAILABLE,
  internal: Status.INTERNAL,
};

/** A message starts with a byte that says whether it is compressed, and four of its length. */
const PREFIX_BYTES = 5;

/** Writes an error's trailers, and gives its status. */
export function statusOf(error: TurnpikeError, trailer: { set(name: string, value: string): unknown }): Status {
  trailer.set("turnpike-code", error.code);
  if (error.retryAfterMs) trailer.set("grpc-retry-pushback-ms", String(error.retryAfterMs));
  return STATUS[error.kind];
}

interface Entry {
  readonly caller: Caller;
  readonly pass: Pass;
}

/** Checks a call's key and finds it room before its message is read. */
export class GrpcDoor {
  readonly #context: ServiceContext;
  readonly #front: Front;
  /** Of the methods that need a key, by route. */
  readonly #requestTypes = new Map<string, MessageType<unknown>>();
  readonly #entries = new WeakMap<object, () => Entry>();

  constructor(context: ServiceContext, front: Front) {
    this.#context = context;
    this.#front = front;
    for (const { definition, methods } of front.services) {
      for (const { name, requestType } of methods)
        this.#requestTypes.set(`${definition.fullName}/${name}`, requestType);
    }
  }

  /** For a request's handler, which must dispose of the pass: it may go on working after its caller has left. */
  entryOf(request: object): Entry {
    const entry = this.#entries.get(request);
    if (!entry) throw new Error("A request has reached its handler without passing the door.");
    return entry();
  }

  readonly intercept: ServerInterceptor = ({ path }, call) => {
    const { authenticate, door, count } = this.#front;
    const entries = this.#entries;
    const route = path.slice(1);
    const requestType = this.#requestTypes.get(route);
    const startedAt = performance.now();
    let caller: Caller | undefined;
    let pass: Pass | undefined;
    let [isOver, isHandled] = [false, false];

    const refuse = (thrown: unknown) => {
      isOver = true;
      const error = forCaller(thrown, this.#context);
      const metadata = new Metadata();
      count(route, error.code, startedAt);
      call.sendStatus({ code: statusOf(error, metadata), details: error.message, metadata });
    };
    const carry = (bytes: number) => {
      try {
        // The library refuses a larger one itself, and for good.
        if (!isOver && bytes <= MAX_BODY_BYTES) pass?.carry(bytes);
      } catch (error) {
        refuse(error);
      }
    };
    let received = 0;
    const weigh = (chunk: Buffer) => {
      if (received === 0 && chunk.length >= PREFIX_BYTES) carry(chunk.readUInt32BE(1));
      received += chunk.length;
      carry(received - PREFIX_BYTES);
    };

    async function enter(metadata: Metadata): Promise<void> {
      const text = (name: string) => metadata.get(name)[0]?.toString();
      if (requestType) caller = await authenticate(text("authorization"), text("x-api-key"));
      if (isOver) return;
      pass = door.enter(caller?.tenant ?? NO_TENANT, route);
      // The library has no public way to tell a message's size before it has buffered all of it.
      (call as unknown as { stream: Readable }).stream.on("data", weigh);
    }

    /** A compressed message shows its size only now. */
    function open(bytes: Uint8Array, type: MessageType<unknown>): object {
      pass?.carry(bytes.length);
      const request = decodeRequest(type, bytes);
      entries.set(request, () => {
        isHandled = true;
        return { caller, pass } as Entry;
      });
      return request;
    }

    function onReceiveMessage(message: Uint8Array, next: (request: object) => void): void {
      try {
        if (!isOver) next(requestType ? open(message, requestType) : message);
      } catch (error) {
        refuse(error);
      }
    }

    return new ServerInterceptingCall(call, {
      start: (listen) =>
        listen({
          onReceiveMetadata: (metadata, next) => void enter(metadata).then(() => next(metadata), refuse),
          onReceiveMessage,
          // It is called at the end of every call.
          onCancel() {
            isOver = true;
            if (!isHandled) pass?.[Symbol.dispose]();
          },
        }),
    });
  };
}
