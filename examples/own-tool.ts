// The agent calls a function of this program. It takes a real model: the scripted one calls only the clock.
import { Turnpike } from "turnpike/client";

const { sessions } = new Turnpike();
const stock = new Map([["bolts", 120]]);
const tool = {
  name: "count_stock",
  description: "How many of an item are in stock.",
  parameters: JSON.stringify({ type: "object", properties: { item: { type: "string" } }, required: ["item"] }),
};

let sessionId = "";
for await (const { kind } of sessions.chat({ text: "How many bolts do we have?", tools: [tool] })) {
  if (kind?.$case === "accepted") sessionId = kind.value.sessionId;
  if (kind?.$case === "toolCall" && kind.value.call) {
    const { epoch, call } = kind.value;
    const count = stock.get(JSON.parse(call.arguments).item) ?? 0;
    await sessions.submitToolResult({ sessionId, epoch, callId: call.id, text: String(count) });
  }
  if (kind?.$case === "outcome") console.log(kind.value.failure?.message ?? kind.value.text);
}
