import { expect, onTestFinished, test } from "vitest";
import { startFakeProvider } from "./fake-provider.ts";

const hi = { role: "user", content: "hi" };
const chatCall = (id) => ({ role: "assistant", tool_calls: [{ id, function: { name: "f", arguments: "{}" } }] });
const said = (role, ...content) => ({ role, content });
const use = (id) => said("assistant", { type: "tool_use", id, name: "f", input: {} });
const result = (id) => ({ type: "tool_result", tool_use_id: id });

test.each([
  ["chat/completions", { model: "other", messages: [hi] }, 404, "does not exist"],
  ["chat/completions", { key: "wrong", messages: [hi] }, 401, "Incorrect API key"],
  ["chat/completions", { messages: [hi, chatCall("a"), hi] }, 400, "have no result: a"],
  ["chat/completions", { messages: [hi, { role: "tool", tool_call_id: "a", content: "" }] }, 400, "answers no call"],
  ["chat/completions", { messages: [hi, chatCall("x".repeat(41))] }, 400, "does not match"],
  ["chat/completions", { messages: [hi], max_tokens: 101 }, 400, "max_tokens is too large"],
  [
    "chat/completions",
    { messages: [{ role: "user", content: "x".repeat(198) }] },
    400,
    "maximum context length is 200",
  ],
  ["responses", { input: [hi, { type: "function_call", call_id: "a", name: "f" }] }, 400, "have no result: a"],
  ["responses", { input: [{ type: "reasoning", summary: [], encrypted_content: "x" }] }, 400, "could not be verified"],
  ["responses", { input: "hi", max_output_tokens: 1 }, 400, "at least 16"],
  ["messages", { messages: [hi] }, 400, "max_tokens: Field required"],
  ["messages", { max_tokens: 9, messages: [hi, use("f:0"), said("user", result("f:0"))] }, 400, "does not match"],
  ["messages", { max_tokens: 9, messages: [said("user", { type: "text", text: "" })] }, 400, "non-whitespace"],
  ["messages", { max_tokens: 9, messages: [hi, said("assistant", { type: "thinking" })] }, 400, "Invalid `signature`"],
  ["messages", { max_tokens: 99, messages: [{ role: "user", content: "x".repeat(99) }] }, 400, "201 tokens > 200"],
])("/%s refuses %j", async (path, { key, ...fields }, status, words) => {
  const models = { m: { contextWindow: 200, maxTokens: 100 } };
  const fake = await startFakeProvider({ models, countTokens: (text) => text.length });
  onTestFinished(() => fake.close());
  const headers = { authorization: `Bearer ${key ?? fake.apiKey}`, "x-api-key": fake.apiKey, "anthropic-version": "1" };
  const body = JSON.stringify({ model: "m", ...fields });
  const response = await fetch(`${fake.baseUrl}/${path}`, { method: "POST", headers, body });
  expect([response.status, (await response.json()).error.message]).toEqual([status, expect.stringContaining(words)]);
  expect(fake.requests[0].refused).toContain(words);
});
