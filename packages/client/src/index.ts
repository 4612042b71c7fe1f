import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { describeError, type ErrorKind, TurnpikeError } from "@turnpike/contracts/error";

export interface Connection {
  /** The HTTP address, such as `http://127.0.0.1:7400`. */
  readonly url: string;
  readonly key: string;
}

interface Method {
  readonly name: string;
  readonly requestType: { fromPartial(partial: never): unknown; toJSON(value: never): unknown };
  readonly responseType: { fromJSON(json: unknown): unknown };
  readonly responseStream: boolean;
}

/** A service as ts-proto generates it. */
export interface Definition {
  readonly fullName: string;
  readonly methods: Record<string, Method>;
}

type ResponseOf<M extends Method> = ReturnType<M["responseType"]["fromJSON"]>;

export type Client<D extends Definition> = {
  [Name in keyof D["methods"]]: (
    request: Parameters<D["methods"][Name]["requestType"]["fromPartial"]>[0],
    signal?: AbortSignal,
  ) => D["methods"][Name]["responseStream"] extends true
    ? AsyncIterable<ResponseOf<D["methods"][Name]>>
    : Promise<ResponseOf<D["methods"][Name]>>;
};

/**
 * A typed client of one service, over `/api/`. A refusal is thrown as a TurnpikeError.
 *
 *     const sessions = createClient(SessionServiceDefinition, { url, key });
 *     for await (const update of sessions.chat({ agent: "support", text: "Hello" })) console.log(update);
 */
export function createClient<D extends Definition>(definition: D, connection: Connection): Client<D> {
  const methods = Object.entries(definition.methods).map(
    ([key, { name, requestType, responseType, responseStream }]) => {
      const post = (request: never, signal?: AbortSignal) => {
        const body = JSON.stringify(requestType.toJSON(requestType.fromPartial(request) as never));
        return send(connection, `/api/${definition.fullName}/${name}`, body, signal);
      };
      const unary = async (request: never, signal?: AbortSignal) => {
        return responseType.fromJSON(JSON.parse(await text(await post(request, signal))));
      };
      async function* streaming(request: never, signal?: AbortSignal) {
        for await (const json of linesOf(await post(request, signal), connection)) yield responseType.fromJSON(json);
      }
      return [key, responseStream ? streaming : unary];
    },
  );
  return Object.fromEntries(methods);
}

/** Not `fetch`, which gives up on an answer that takes five minutes. */
async function send(
  connection: Connection,
  path: string,
  body: string,
  signal?: AbortSignal,
): Promise<IncomingMessage> {
  const headers = { authorization: `Bearer ${connection.key}`, "content-type": "application/json" };
  let response: IncomingMessage;
  try {
    const url = new URL(connection.url.replace(/\/+$/, "") + path);
    const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, { method: "POST", headers, signal });
    // A later failure is reported by the response.
    request.on("error", () => {});
    [response] = await once(request.end(body), "response");
  } catch (cause) {
    throw unreachable(connection, cause);
  }
  if (response.statusCode === 200) return response;
  const answer = await text(response);
  if (answer.startsWith('{"error":')) throw refusal(JSON.parse(answer));
  throw unreachable(connection, `HTTP ${response.statusCode}: ${answer.slice(0, 200).trim()}`);
}

async function* linesOf(response: IncomingMessage, connection: Connection): AsyncGenerator<unknown> {
  try {
    for await (const line of createInterface({ input: response })) {
      const json = JSON.parse(line);
      if (json.error) throw refusal(json);
      yield json;
    }
  } catch (error) {
    throw error instanceof TurnpikeError ? error : unreachable(connection, error);
  } finally {
    if (!response.complete) response.destroy();
  }
}

function refusal({ error }: { error: { type: ErrorKind; code: string; message: string } }): TurnpikeError {
  return new TurnpikeError(error.type, error.code, error.message);
}

function unreachable({ url }: Connection, cause: unknown): TurnpikeError {
  return new TurnpikeError("unavailable", "unreachable", `Cannot reach Turnpike at ${url}: ${describeError(cause)}`, {
    cause,
  });
}
