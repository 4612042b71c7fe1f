import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { FORMATS, type Json, type Opinion } from "./fake-decider/formats.ts";
import { listenOnLoopback, shutDown } from "./loopback.ts";

export type { Opinion };

export interface DeciderCall {
  url: string;
  headers: IncomingMessage["headers"];
  text: string;
  body: Json;
}

/**
 * A scripted reply. The opinion is encoded in the request's protocol, unless `raw` replaces the whole body. A script
 * can delay its reply by returning a promise.
 */
export type DeciderReply = Opinion & { raw?: string | object; status?: number; headers?: Record<string, string> };

export interface FakeDecider {
  readonly apiKey: string;
  readonly calls: DeciderCall[];
  /** The reason for each call that the fake rejected. */
  readonly refusals: string[];
  script: (call: DeciderCall) => DeciderReply | Promise<DeciderReply>;
  /** An entry for the config's `deciders`. */
  entry(protocol: keyof typeof FORMATS): { protocol: string; url: string; apiKey: string; model?: string };
  /** Resolves with the call at `index` once it has arrived. */
  call(index: number): Promise<DeciderCall>;
  close(): Promise<void>;
}

/**
 * Starts a fake decision service on loopback. It speaks three protocols, and rejects any request that violates them.
 */
export async function startFakeDecider(): Promise<FakeDecider> {
  const arrivals = new EventEmitter();

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url = "", headers, method } = incoming;
    const sent = await text(incoming);
    const format = FORMATS[url.split(/[/?]/)[1] as keyof typeof FORMATS];
    assert.equal(method, "POST");
    assert.equal(headers["content-type"], "application/json");
    assert.equal(headers.authorization, `Bearer ${fake.apiKey}`);
    const call = { url, headers, text: sent, body: JSON.parse(sent) };
    const write = format(call.body);
    fake.calls.push(call);
    arrivals.emit("call");
    const reply = await fake.script(call);
    const body = reply.raw ?? write(reply);
    response.writeHead(reply.status ?? 200, reply.headers).end(typeof body === "string" ? body : JSON.stringify(body));
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error: unknown) => {
      fake.refusals.push(String(error));
      response.writeHead(400).end();
    });
  });
  const origin = await listenOnLoopback(server);

  const fake: FakeDecider = {
    apiKey: "fake-decider-key",
    calls: [],
    refusals: [],
    script: () => ({}),
    entry: (protocol) => ({
      protocol,
      url: `${origin}/${protocol}`,
      apiKey: fake.apiKey,
      ...(protocol !== "custom" && { model: "judge-1" }),
    }),
    async call(index) {
      for (;;) {
        const call = fake.calls[index];
        if (call) return call;
        await once(arrivals, "call");
      }
    },
    close: () => shutDown(server),
  };
  return fake;
}
