import { once } from "node:events";
import {
  type Client,
  type Connection,
  clientOver,
  type Definition,
  type Post,
  type RenewingConnection,
} from "./core.ts";

export type { Client, Connection, Definition, RenewingConnection };

/**
 * A typed client of one service, over `/api/`. A refusal is thrown as a TurnpikeError.
 *
 *     const sessions = createClient(SessionServiceDefinition, { url, key });
 *     for await (const update of sessions.chat({ agent: "support", text: "Hello" })) console.log(update);
 */
export function createClient<D extends Definition>(definition: D, connection: RenewingConnection): Client<D> {
  return clientOver(post, definition, connection);
}

/** Uses node:http, because `fetch` times out on a response that takes five minutes. */
const post: Post = async (address, { headers, body, signal }) => {
  const url = new URL(address);
  // An `import` of node:http would also load the WebSocket client, which takes a fifth of a command's start-up time.
  const http = url.protocol === "https:" ? process.getBuiltinModule("https") : process.getBuiltinModule("http");
  const request = http.request(url, { method: "POST", headers, signal });
  // An error after the response has begun is reported by the response stream, so it can be ignored here.
  request.on("error", () => {});
  const [response] = await once(request.end(body), "response");
  return {
    status: response.statusCode,
    retryAfter: response.headers["retry-after"],
    budgetWarning: response.headers["x-turnpike-budget-warning"],
    text: response.setEncoding("utf8"),
  };
};
