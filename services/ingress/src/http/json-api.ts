import type { ApiMethod, ApiService } from "@turnpike/api";
import { describeError } from "@turnpike/contracts/error";
import type { RouteHandler } from "@turnpike/http";
import { type AuthenticatedRequest, errorBody, readJson, sendJson, write } from "@turnpike/http";
import type { ServiceContext } from "@turnpike/service-kit";
import { forCaller, invalid } from "@turnpike/service-kit";

/**
 * Serves each gRPC method as `POST /api/<service>/<method>` in protobuf's JSON form. Streams have one message per line.
 */
export function jsonApiRoutes(context: ServiceContext, services: readonly ApiService[]): [string, RouteHandler][] {
  return services.flatMap(({ definition, methods }) =>
    methods.map((method): [string, RouteHandler] => [
      `POST /api/${definition.fullName}/${method.name}`,
      (exchange) => serve(context, method, exchange),
    ]),
  );
}

async function serve(context: ServiceContext, method: ApiMethod, exchange: AuthenticatedRequest): Promise<void> {
  const { response } = exchange;
  const result = method.handle(requestOf(method, await readJson(exchange)), exchange);
  if (!method.responseStream) return sendJson(response, 200, method.responseType.toJSON(await result));
  response.setHeader("content-type", "application/x-ndjson");
  try {
    for await (const message of result as AsyncIterable<unknown>) {
      await write(exchange, `${JSON.stringify(method.responseType.toJSON(message))}\n`);
    }
    response.end();
  } catch (error) {
    if (!response.headersSent || exchange.signal.aborted) throw error;
    response.end(`${JSON.stringify(errorBody(forCaller(error, context)))}\n`);
  }
}

function requestOf({ requestType }: ApiMethod, json: unknown): unknown {
  if (typeof json !== "object" || json === null || Array.isArray(json))
    throw invalid("The body must be a JSON object.");
  try {
    const request = requestType.fromJSON(json);
    // `fromJSON` accepts text in a number field. Encoding the request rejects it.
    return requestType.decode(requestType.encode(request).finish());
  } catch (error) {
    throw invalid(`The body does not fit the method: ${describeError(error)}`);
  }
}
