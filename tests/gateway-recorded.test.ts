import { globSync } from "node:fs";
import { callsOf } from "@turnpike/contracts/parts";
import { sharedData } from "@turnpike/testkit";
import { afterAll, describe, expect, test } from "vitest";
import { recorded } from "../packages/providers/src/models.fixture.ts";
import { onePlanPerProtocol, PROTOCOLS, SdkConversation } from "./src/sdk.ts";
import { Stack } from "./src/stack.ts";

// The models package checks what is read from each recording. Here the SDKs must read that same answer.

const folder = sharedData("provider-streams");
const stack = folder && (await Stack.start({ config: onePlanPerProtocol }));
afterAll(() => stack?.stop());

const replies = (folder ? globSync("{anthropic,compatible,openai-*}/*", { cwd: folder }) : []).flatMap((file) => {
  const { protocol, bodies } = recorded(`${folder}/${file}`);
  return bodies.map((raw, index) => ({ name: `${file} ${index + 1}`, protocol, raw }));
});
const ERRORS = {
  groq: /Tool call validation failed/,
  openrouter: /Token limit reached/,
  "": /exceeded your current quota/,
};
const prose = (parts, wanted) => parts.map(({ kind }) => (kind.$case === wanted ? kind.value : "")).join("");

describe.skipIf(!folder).each(PROTOCOLS)("the SDK for %s reads", (client) => {
  test.each(replies)("$name", async ({ name, protocol, raw }) => {
    stack.fake.script = () => ({ raw });
    const headers = { "x-session-id": `${client} ${name}` };
    const chat = new SdkConversation(stack.url, client, protocol, { stream: true, headers });
    if (name.includes("error")) {
      const [, words] = Object.entries(ERRORS).find(([vendor]) => name.includes(vendor));
      return expect(chat.say("hi")).rejects.toThrow(words);
    }
    const read = await chat.say("hi");
    const [, { message, usage, truncated }] = await stack.events(chat.sessionId, "nodeAdded");
    const isOwn = client === protocol;

    expect(read.cut).toBe(truncated);
    // This recording's deltas were trimmed, and only Responses repeats the whole text.
    if (name.includes("phase") && !isOwn) expect(read.text).not.toBe("");
    else expect(read.text).toBe(prose(message.parts, "text"));
    if (!(isOwn && client === "anthropic")) expect(read.refusal).toBe(prose(message.parts, "refusal"));
    const inputOf = (call) => (call.custom ? { input: call.arguments } : JSON.parse(call.arguments));
    expect(read.calls).toEqual(
      callsOf(message.parts).map((call) => ({
        id: call.id,
        name: call.name,
        input: truncated ? expect.anything() : inputOf(call),
      })),
    );
    // A passed-through reply has the provider's own count: none at all, or, from xAI, one without reasoning.
    if (isOwn && usage.estimated) return;
    const output = usage.outputTokens - (isOwn && name.includes("xai") ? usage.reasoningTokens : 0);
    expect(read.usage).toEqual({ input: usage.inputTokens, output, cached: usage.cacheReadTokens });
  });
});
