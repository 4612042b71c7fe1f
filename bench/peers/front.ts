import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { readSettings } from "./settings.ts";

export type Turn = { session: string; key: string; text: string };

const waiting = new Map<string, ServerResponse>();

/** Sends text straight to the caller of a turn, bypassing the peer's store. This is the best case for the peers. */
export function stream(key: string, content: string): void {
  waiting.get(key)?.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta: { content } }] })}\n\n`);
}

/** Serves POST requests once their JSON has arrived. Any other request is a check for readiness. */
export function serveJson<Body>(
  handle: (body: Body, request: IncomingMessage, response: ServerResponse) => Promise<unknown>,
): void {
  createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    if (request.method !== "POST") return void response.end();
    const parts: Buffer[] = [];
    request.on("data", (part) => parts.push(part));
    request.on("end", () =>
      handle(JSON.parse(Buffer.concat(parts).toString()), request, response).catch((error) => {
        console.error(error);
        response.destroy();
      }),
    );
  }).listen(readSettings().port, "127.0.0.1");
}

/** Gives a peer the streamed endpoint that Turnpike has. `run` resolves once the turn is stored. */
export function serveTurns(run: (turn: Turn) => Promise<unknown>): void {
  serveJson<{ messages: [{ content: string }] }>(async ({ messages }, { headers }, response) => {
    const key = String(headers["idempotency-key"]);
    waiting.set(key, response.writeHead(200, { "content-type": "text/event-stream" }));
    await run({ session: String(headers["x-session-id"]), key, text: messages[0].content });
    waiting.delete(key);
    response.end("data: [DONE]\n\n");
  });
}
