import { readFile } from "node:fs/promises";
import type { TurnpikeError } from "@turnpike/contracts/error";
import { MAX_BODY_BYTES } from "@turnpike/http";
import { type Span, within } from "@turnpike/nats";
import { cannotListen, DRAIN_MS, forCaller, type ListenAddress, type ServiceContext } from "@turnpike/service-kit";
import { type CallContext, type CompatServiceDefinition, createServer, ServerError, Status } from "nice-grpc";
import { HealthDefinition, HealthServiceImpl, HealthState } from "nice-grpc-server-health";
import { ServerReflection, ServerReflectionService } from "nice-grpc-server-reflection";
import { budgetWarning, WARNING_HEADER } from "./budget-warning.ts";
import { GrpcAdmission, statusOf } from "./grpc-admission.ts";
import { GrpcConnections, type GrpcTimeouts } from "./grpc-connections.ts";
import { undecoded } from "./grpc-message.ts";
import { IDLE_CONNECTION_MS, type IngressServer, type ServerContext } from "./server-context.ts";
import { grpcCredentials } from "./tls.ts";

/** A request has as long as Node's HTTP server gives one. */
const TIMEOUTS: GrpcTimeouts = { idleMs: IDLE_CONNECTION_MS, requestMs: 300_000, checkEveryMs: 5000 };

export async function startGrpc(
  context: ServiceContext,
  endpoint: ListenAddress,
  serverContext: ServerContext,
  timeouts = TIMEOUTS,
): Promise<IngressServer> {
  const { services, certificate, streams, count } = serverContext;
  const { tracer } = context.bus.nats;
  const connections = new GrpcConnections(timeouts);
  const admission = new GrpcAdmission(context, serverContext, connections);
  const server = createServer({
    "grpc.max_receive_message_length": MAX_BODY_BYTES,
    "grpc.max_connection_idle_ms": timeouts.idleMs,
    interceptors: [admission.intercept],
  });
  for (const { definition, methods } of services) {
    const implementation = methods.map(({ key, name, responseStream, handle }) => {
      const route = `${definition.fullName}/${name}`;

      /** A unary call uses this too, and is treated as a stream with one message. */
      async function* streaming(request: object, call: CallContext) {
        const { metadata, signal } = call;
        const startedAt = performance.now();
        let span: Span | undefined;
        let code: string | undefined;
        try {
          const { caller, permit } = admission.claim(request);
          using _ = permit;
          const found = budgetWarning(context, caller);
          const warning = found instanceof Promise ? await found : found;
          if (warning) call.header.set(WARNING_HEADER, warning.warning);
          span = tracer?.start(route, "server", { "rpc.system": "grpc" }, metadata.get("traceparent") ?? "");
          const result = within(span, () => handle(request, { caller, signal }));
          if (responseStream) yield* eachWithin(span, result as AsyncIterable<unknown>);
          else yield await result;
        } catch (thrown) {
          if (signal.aborted) throw new ServerError(Status.CANCELLED, "The caller left.");
          const error = forCaller(thrown, context);
          code = error.code;
          throw refusal(error, call);
        } finally {
          span?.end(code);
          count(route, code ?? (signal.aborted ? "left" : "ok"), startedAt);
        }
      }
      const unary = async (request: object, call: CallContext) => (await Array.fromAsync(streaming(request, call)))[0];
      return [key, responseStream ? streaming : unary];
    });
    server.add(undecoded(definition) as unknown as CompatServiceDefinition, Object.fromEntries(implementation));
  }

  const names = services.map(({ definition }) => definition.fullName);
  const health = HealthState();
  for (const name of names) health.setStatus("healthy", name);
  const { check, watch } = HealthServiceImpl(health);
  server.add(HealthDefinition, {
    check,
    async *watch(request, call) {
      try {
        yield* streams.run(call.signal, 0, (signal) => watch(request, { ...call, signal }));
      } catch (error) {
        throw call.signal.aborted ? error : refusal(forCaller(error, context), call);
      }
    },
  });
  const descriptors = await readFile(new URL(import.meta.resolve("@turnpike/contracts/descriptor.binpb")));
  server.add(ServerReflectionService, ServerReflection(descriptors, [...names, HealthDefinition.fullName]));

  const host = endpoint.host.includes(":") ? `[${endpoint.host}]` : endpoint.host;
  const port = await server
    .listen(`${host}:${endpoint.port}`, certificate && grpcCredentials(certificate))
    .catch((cause: unknown) => {
      throw cannotListen(endpoint, "--grpc-port", cause);
    });
  connections.watch(port);
  return {
    port,
    retire() {
      for (const name of ["", ...names]) health.setStatus("unhealthy", name);
    },
    async stop() {
      const overdue = setTimeout(() => server.forceShutdown(), DRAIN_MS);
      await server.shutdown();
      clearTimeout(overdue);
      connections[Symbol.dispose]();
    },
  };
}

function refusal(error: TurnpikeError, { trailer }: CallContext): ServerError {
  return new ServerError(statusOf(error, trailer), error.message);
}

/** Runs each step of a stream in `span`. Otherwise a generator would run in the span of whoever reads from it. */
function eachWithin<Message>(span: Span | undefined, messages: AsyncIterable<Message>): AsyncIterable<Message> {
  if (!span) return messages;
  const iterator = messages[Symbol.asyncIterator]();
  const next = () => span.within(() => iterator.next());
  return { [Symbol.asyncIterator]: () => ({ next, return: iterator.return?.bind(iterator) }) };
}
