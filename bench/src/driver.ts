import { randomUUID } from "node:crypto";
import { nothingSeen, prose, replyTo, see } from "./script.ts";
import type { Context, Workload } from "./workloads.ts";

/** What each request of a session carries besides its new message. Empty for a hosted agent. */
export type Preamble = {
  system?: string;
  messages: { role: "user" | "assistant"; content: string }[];
  tools: { name: string; description: string; schema: object }[];
};

export type Turn = { text: string; idempotencyKey: string; onText(text: string): void };

/** Opens a session. The function it returns sends one turn, and resolves once the reply has ended properly. */
export type Client = (session: string, preamble: Preamble) => (turn: Turn) => Promise<void>;

export type Timings = { latencyMs: number[]; firstTokenMs: number[] };

export const replyTimeoutMs = 60_000;

function preambleOf(session: string, { requestBytes, earlierMessages, tools }: Context, newBytes: number): Preamble {
  const schema = { type: "object", properties: { query: { type: "string" }, limit: { type: "integer" } } };
  const toolList = Array.from({ length: tools }, (_, i) => ({
    name: `t${i}`,
    description: prose(`${i}`, 500),
    schema,
  }));
  const share = Math.floor((requestBytes - newBytes - JSON.stringify(toolList).length) / (earlierMessages + 1));
  const messages = Array.from({ length: earlierMessages }, (_, index) => ({
    role: index % 2 === 0 ? ("user" as const) : ("assistant" as const),
    content: prose(`${session} earlier ${index}`, share),
  }));
  return { system: prose("instructions", share), messages, tools: toolList };
}

async function converse(client: Client, workload: Workload, timings: Timings, signal: AbortSignal): Promise<void> {
  const { context, script, messageBytes } = workload;
  const session = randomUUID();
  const preamble = context ? preambleOf(session, context, messageBytes) : { messages: [], tools: [] };
  const send = client(session, preamble);
  let history = preamble.messages.reduce((seen, { content }) => see(seen, content), nothingSeen);
  for (let turn = 1; turn <= workload.turns && !signal.aborted; turn++) {
    const text = prose(`${session} ${turn}`, messageBytes);
    const seen = { ...see(history, text), toolResults: script.tool ? turn : 0 };
    let reply = "";
    const start = performance.now();
    const onText = (piece: string) => {
      if (piece && !reply) timings.firstTokenMs.push(performance.now() - start);
      reply += piece;
    };
    await send({ text, idempotencyKey: `${session}-${turn}`, onText });
    timings.latencyMs.push(performance.now() - start);
    const expected = replyTo(seen, script.replyBytes);
    if (reply !== expected) {
      const sketch = (text: string) => `${text.length} bytes starting "${text.slice(0, 24)}"`;
      throw new Error(`Wrong reply in turn ${turn}: expected ${sketch(expected)}, got ${sketch(reply)}.`);
    }
    if (!context) history = see(seen, reply);
  }
}

/**
 * Runs sessions in a closed loop, at least one round of them, and throws at the first wrong reply. Sessions under way
 * at the deadline finish, so that slow and fast systems are measured on the same mix of history lengths.
 */
export async function drive(client: Client, workload: Workload, seconds: number, stop: AbortSignal): Promise<Timings> {
  const timings: Timings = { latencyMs: [], firstTokenMs: [] };
  const failure = new AbortController();
  const signal = AbortSignal.any([stop, failure.signal]);
  const deadline = performance.now() + seconds * 1000;
  const loop = async () => {
    do await converse(client, workload, timings, signal);
    while (performance.now() < deadline && !signal.aborted);
  };
  await Promise.all(Array.from({ length: workload.sessions }, () => loop().catch((error) => failure.abort(error))));
  signal.throwIfAborted();
  return timings;
}
