import type { ApiDefinition, Call, Handlers } from "@turnpike/service";

export type ApiMethod = ApiDefinition["methods"][string] & {
  /** Its name in the generated definition. */
  readonly key: string;
  /** Returns an async iterable if the response is a stream, and else a promise. */
  handle(request: unknown, call: Call): unknown;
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
