import { Pool } from "undici";
import { type Client, type Preamble, replyTimeoutMs } from "./driver.ts";
import type { Rig } from "./rig.ts";
import { postForEvents } from "./sse.ts";

type Protocol = {
  path: string;
  /** The request without its new message. `messages` must be its last field. */
  request(preamble: Preamble): object;
  /** The text that an event adds, or `ended` for the event that completes a reply. */
  read(data: string): string | typeof ended;
};

const ended = Symbol("ended");

function parse(data: string) {
  const event = JSON.parse(data);
  if (event.error) throw new Error(`The stream reported an error: ${data}`);
  return event;
}

const openaiChat: Protocol = {
  path: "/v1/chat/completions",
  request: ({ system, messages, tools }) => ({
    ...(tools.length > 0 && {
      tools: tools.map(({ schema, ...tool }) => ({ type: "function", function: { ...tool, parameters: schema } })),
    }),
    messages: system ? [{ role: "system", content: system }, ...messages] : messages,
  }),
  read: (data) => (data === "[DONE]" ? ended : (parse(data).choices[0]?.delta.content ?? "")),
};

export const anthropic: Protocol = {
  path: "/v1/messages",
  request: ({ system, messages, tools }) => ({
    max_tokens: 4096,
    system,
    ...(tools.length > 0 && { tools: tools.map(({ schema, ...tool }) => ({ ...tool, input_schema: schema })) }),
    messages,
  }),
  read(data) {
    const event = parse(data);
    return event.type === "message_stop" ? ended : (event.delta?.text ?? "");
  },
};

export type Target = { origin: string; model?: string; headers?: Record<string, string>; protocol?: Protocol };

export function httpClient(rig: Rig, { origin, model = "scripted", headers, protocol = openaiChat }: Target): Client {
  const pool = new Pool(origin, { headersTimeout: replyTimeoutMs, bodyTimeout: replyTimeoutMs });
  rig.defer(() => pool.destroy());
  return (session, preamble) => {
    // The request is serialised once for each session and left open at the end of `messages`. Each turn only appends
    // its message, which keeps a large request cheap to send.
    const open = JSON.stringify({ model, stream: true, ...protocol.request(preamble) }).slice(0, -"]}".length);
    const start = Buffer.from(open.endsWith("[") ? open : `${open},`);
    return async ({ text, idempotencyKey, onText }) => {
      let complete = false;
      await postForEvents(pool, {
        path: protocol.path,
        headers: { ...headers, "x-session-id": session, "idempotency-key": idempotencyKey },
        body: Buffer.concat([start, Buffer.from(`${JSON.stringify({ role: "user", content: text })}]}`)]),
        onData(data) {
          const piece = protocol.read(data);
          if (piece === ended) complete = true;
          else onText(piece);
        },
      });
      if (!complete) throw new Error("The stream stopped before its last event.");
    };
  };
}
