// The agent that Restate and DBOS host, on the same lean model client as Turnpike: undici and eventsource-parser.
import { Pool } from "undici";
import { postForEvents } from "../src/sse.ts";
import { prompt } from "../src/system.ts";
import { stream, type Turn } from "./front.ts";
import { readSettings } from "./settings.ts";

type ToolCall = { id: string; type: "function"; function: { name: string; arguments: string } };
export type Message = { role: string; content: string; tool_calls?: ToolCall[]; tool_call_id?: string };

export const clock = {
  name: "clock",
  description: "Tells the current date and time.",
  parameters: { type: "object", properties: {} },
} as const;

export const readClock = async () => new Date().toISOString();

const { modelOrigin, tool } = readSettings();
const pool = new Pool(modelOrigin);
const tools = tool ? [{ type: "function", function: clock }] : undefined;

async function callModel(key: string, history: Message[]): Promise<Message> {
  const messages = [{ role: "system", content: prompt }, ...history];
  const reply: Message = { role: "assistant", content: "" };
  let unsent = "";
  await postForEvents(pool, {
    path: "/v1/chat/completions",
    body: JSON.stringify({ model: "scripted", stream: true, stream_options: { include_usage: true }, messages, tools }),
    onData(data) {
      const delta: Partial<Message> | undefined = data === "[DONE]" ? undefined : JSON.parse(data).choices[0]?.delta;
      unsent += delta?.content ?? "";
      if (delta?.tool_calls) reply.tool_calls = delta.tool_calls;
    },
    // Write to the caller once for each network read, as Turnpike does.
    onRead() {
      if (unsent) stream(key, unsent);
      reply.content += unsent;
      unsent = "";
    },
  });
  return reply;
}

/** A peer's way to run work once and record its result. */
type Step = <Result>(name: string, work: () => Promise<Result>) => PromiseLike<Result>;

/** Runs a turn and returns its messages. `history` is read inside the model's step, so it is never recorded again. */
export async function runTurn({ key, text }: Turn, history: () => Promise<Message[]>, step: Step): Promise<Message[]> {
  const added: Message[] = [{ role: "user", content: text }];
  for (;;) {
    const reply = await step("model", async () => callModel(key, [...(await history()), ...added]));
    added.push(reply);
    if (!reply.tool_calls) return added;
    for (const { id } of reply.tool_calls) {
      added.push({ role: "tool", tool_call_id: id, content: await step("clock", readClock) });
    }
  }
}
