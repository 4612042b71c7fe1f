// The platform-independent part of the client. Node and the console each supply their own `Post` function.
import { describeError, type ErrorKind, TurnpikeError } from "@turnpike/contracts/error";

export interface Connection {
  /** The HTTP address, such as `http://127.0.0.1:7400`. */
  readonly url: string;
  readonly key: string;
}

/** A connection whose key may be a function, which is asked before each call and so can renew a token. */
export interface RenewingConnection extends Pick<Connection, "url"> {
  readonly key: string | (() => Promise<string>);
  /** Is called for each response which says that a budget of the caller is running out. */
  readonly onBudgetWarning?: (warning: string) => void;
}

interface Method {
  readonly name: string;
  readonly requestType: { fromPartial(partial: never): unknown; toJSON(value: never): unknown };
  readonly responseType: { fromJSON(json: unknown): unknown };
  readonly responseStream: boolean;
}

/** A service definition, in the form that ts-proto generates. */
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

/** Sends an HTTP POST and streams the response body. It must abort the request if the caller stops iterating `text`. */
export type Post = (
  url: string,
  request: { headers: Record<string, string>; body: string; signal: AbortSignal | undefined },
) => Promise<{
  status: number | undefined;
  retryAfter?: string | undefined;
  budgetWarning?: string | undefined;
  text: AsyncIterable<string>;
}>;

/** Creates a typed client of one service, which sends its requests with `post`. */
export function clientOver<D extends Definition>(post: Post, definition: D, connection: RenewingConnection): Client<D> {
  const methods = Object.entries(definition.methods).map(([key, method]) => {
    const { name, requestType, responseType, responseStream } = method;
    const url = `${connection.url.replace(/\/+$/, "")}/api/${definition.fullName}/${name}`;

    async function* streaming(request: never, signal?: AbortSignal) {
      const body = JSON.stringify(requestType.toJSON(requestType.fromPartial(request) as never));
      const token = typeof connection.key === "string" ? connection.key : await connection.key();
      const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
      try {
        const { status, retryAfter, budgetWarning, text } = await post(url, { headers, body, signal });
        if (budgetWarning && status === 200) connection.onBudgetWarning?.(budgetWarning);
        for await (const line of linesOf(text)) {
          if (line.startsWith('{"error":')) throw refusal(JSON.parse(line), retryAfter);
          if (status !== 200) throw foreignResponse(connection, status, `: ${line.slice(0, 200).trim()}`);
          yield responseType.fromJSON(JSON.parse(line));
        }
        if (status !== 200) throw foreignResponse(connection, status);
      } catch (error) {
        if (error instanceof TurnpikeError) throw error;
        throw isNotHttp(error) ? wrongProtocol(connection, error) : unreachable(connection, error);
      }
    }
    async function unary(request: never, signal?: AbortSignal) {
      for await (const response of streaming(request, signal)) return response;
      throw unreachable(connection, "the answer is empty");
    }
    return [key, responseStream ? streaming : unary];
  });
  return Object.fromEntries(methods);
}

async function* linesOf(text: AsyncIterable<string>): AsyncGenerator<string> {
  let open = "";
  for await (const chunk of text) {
    const lines = chunk.split("\n");
    lines[0] = open + lines[0];
    open = lines.pop() ?? "";
    yield* lines;
  }
  if (open) yield open;
}

function refusal(
  { error }: { error: { type: ErrorKind; code: string; message: string } },
  retryAfter = "",
): TurnpikeError {
  return new TurnpikeError(error.type, error.code, error.message, {
    retryAfterMs: Number(retryAfter) * 1000 || undefined,
  });
}

/** The error for a response that is not Turnpike's, but a proxy's or another server's. */
function foreignResponse(connection: RenewingConnection, status = 0, text = ""): TurnpikeError {
  const seen = `HTTP ${status}${text}`;
  if (status < 300 || status >= 500 || status === 408 || status === 429) return unreachable(connection, seen);
  return new TurnpikeError("invalid", "bad_url", `${connection.url} does not answer as Turnpike: ${seen}`);
}

/** Node's HTTP parser gives this code to a response that does not start with "HTTP/". */
function isNotHttp(error: unknown): boolean {
  return error instanceof Error && "code" in error && error.code === "HPE_INVALID_CONSTANT";
}

function wrongProtocol({ url }: RenewingConnection, cause: unknown): TurnpikeError {
  const message = `${url} does not answer in HTTP/1.1. If that is Turnpike's gRPC port, use its HTTP port, which is 7400 by default.`;
  return new TurnpikeError("invalid", "bad_url", message, { cause });
}

function unreachable({ url }: RenewingConnection, cause: unknown): TurnpikeError {
  return new TurnpikeError("unavailable", "unreachable", `Cannot reach Turnpike at ${url}: ${describeError(cause)}`, {
    cause,
  });
}
