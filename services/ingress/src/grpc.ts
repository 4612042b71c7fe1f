import { readFile } from "node:fs/promises";
import type { ErrorKind } from "@turnpike/contracts/error";
import { type Call, cannotListen, DRAIN_MS, type Endpoint, type Service, type ServiceContext } from "@turnpike/service";
import { type CallContext, type CompatServiceDefinition, createServer, ServerError, Status } from "nice-grpc";
import { HealthDefinition, HealthServiceImpl, HealthState } from "nice-grpc-server-health";
import { ServerReflection, ServerReflectionService } from "nice-grpc-server-reflection";
import type { ApiService } from "./api/api-service.ts";
import type { Authenticate } from "./authenticate.ts";
import { forCaller } from "./errors.ts";
import { MAX_BODY_BYTES } from "./ingress.ts";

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

export async function startGrpc(
  context: ServiceContext,
  endpoint: Endpoint,
  services: readonly ApiService[],
  authenticate: Authenticate,
): Promise<Service & { port: number }> {
  const callOf = async ({ metadata, signal }: CallContext): Promise<Call> => ({
    caller: await authenticate(metadata.get("authorization"), metadata.get("x-api-key")),
    signal,
  });
  const failure = (error: unknown, { trailer, signal }: CallContext) => {
    if (signal.aborted) return new ServerError(Status.CANCELLED, "The caller left.");
    const { kind, code, message, retryAfterMs } = forCaller(error, context);
    trailer.set("turnpike-code", code);
    if (retryAfterMs) trailer.set("grpc-retry-pushback-ms", String(retryAfterMs));
    return new ServerError(STATUS[kind], message);
  };

  const server = createServer({ "grpc.max_receive_message_length": MAX_BODY_BYTES });
  for (const { definition, methods } of services) {
    const implementation = methods.map(({ key, responseStream, handle }) => {
      const unary = async (request: unknown, call: CallContext) => {
        try {
          return await handle(request, await callOf(call));
        } catch (error) {
          throw failure(error, call);
        }
      };
      async function* streaming(request: unknown, call: CallContext) {
        try {
          yield* handle(request, await callOf(call)) as AsyncIterable<unknown>;
        } catch (error) {
          throw failure(error, call);
        }
      }
      return [key, responseStream ? streaming : unary];
    });
    server.add(definition as unknown as CompatServiceDefinition, Object.fromEntries(implementation));
  }

  const names = services.map(({ definition }) => definition.fullName);
  const health = HealthState();
  for (const name of names) health.setStatus("healthy", name);
  server.add(HealthDefinition, HealthServiceImpl(health));
  const descriptors = await readFile(new URL(import.meta.resolve("@turnpike/contracts/descriptor.binpb")));
  server.add(ServerReflectionService, ServerReflection(descriptors, [...names, HealthDefinition.fullName]));

  const host = endpoint.host.includes(":") ? `[${endpoint.host}]` : endpoint.host;
  const port = await server.listen(`${host}:${endpoint.port}`).catch((cause: unknown) => {
    throw cannotListen(endpoint, "--grpc-port", cause);
  });
  return {
    port,
    async stop() {
      for (const name of ["", ...names]) health.setStatus("unhealthy", name);
      const overdue = setTimeout(() => server.forceShutdown(), DRAIN_MS);
      await server.shutdown();
      clearTimeout(overdue);
    },
  };
}
