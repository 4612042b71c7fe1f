import type { Bus } from "@turnpike/event-store";
import { requireOwnSession } from "@turnpike/hosted-sessions";
import type { ApiCall, ApiDefinition, Handlers } from "@turnpike/service-kit";
import { confinedTo } from "@turnpike/tenancy";

export type ApiMethod = ApiDefinition["methods"][string] & {
  /** The method's key in the generated service definition. */
  readonly key: string;
  /** Returns an async iterable if the response is a stream, and a promise otherwise. */
  handle(request: unknown, call: ApiCall): unknown;
};

export interface ApiService {
  readonly definition: ApiDefinition;
  readonly methods: readonly ApiMethod[];
}

/** Checks handlers against their definition, and puts them in the one shape that gRPC and `/api/` both serve. */
export function apiService<Definition extends ApiDefinition>(
  definition: Definition,
  handlers: Handlers<Definition>,
): ApiService {
  const methods = Object.entries(definition.methods).map(([key, method]) => {
    return { ...method, key, handle: handlers[key] as ApiMethod["handle"] };
  });
  return { definition, methods };
}

/**
 * Has each method check that the caller reaches the session that its request names in `sessionId`. Every service is
 * served this way, so a new method cannot forget the check.
 */
export function withOwnership(bus: Bus, { definition, methods }: ApiService): ApiService {
  const guarded = methods.map((method): ApiMethod => {
    async function answer(request: unknown, call: ApiCall, sessionId: string) {
      await requireOwnSession(bus, call.caller, sessionId);
      return method.handle(request, call);
    }
    async function* stream(request: unknown, call: ApiCall, sessionId: string) {
      yield* (await answer(request, call, sessionId)) as AsyncIterable<unknown>;
    }
    return {
      ...method,
      handle(request, call) {
        const { sessionId } = request as { sessionId?: string };
        if (!sessionId || confinedTo(call.caller) === undefined) return method.handle(request, call);
        return (method.responseStream ? stream : answer)(request, call, sessionId);
      },
    };
  });
  return { definition, methods: guarded };
}

/** The handlers of one of these services, for a way in that is built on the API. */
export function handlersOf<Definition extends ApiDefinition>(
  services: readonly ApiService[],
  definition: Definition,
): Handlers<Definition> {
  const methods = services.find((service) => service.definition === definition)?.methods ?? [];
  return Object.fromEntries(methods.map(({ key, handle }) => [key, handle])) as Handlers<Definition>;
}
