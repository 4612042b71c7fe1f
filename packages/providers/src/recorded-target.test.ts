import { Candidate } from "@turnpike/contracts/attempt";
import { Role } from "@turnpike/contracts/message";
import { textPart, textResult } from "@turnpike/contracts/parts";
import { expect, test } from "vitest";
import type { ModelRequest } from "./call.ts";
import snapshot from "./catalog/snapshot.json" with { type: "json" };
import { prepare } from "./prepare.ts";
import { rebuildHttp, recordTarget } from "./recorded-target.ts";
import { resolveTarget, type Target } from "./target.ts";
import { wellKnown } from "./well-known.ts";

const call = { id: "a call's id!", name: "clock", arguments: "{}" };
const request: ModelRequest = {
  messages: [
    { role: Role.SYSTEM, parts: [textPart("Be brief.")] },
    { role: Role.USER, parts: [textPart("What time is it?")] },
    { role: Role.ASSISTANT, parts: [{ kind: { $case: "toolCall", value: call } }] },
    { role: Role.TOOL, parts: [{ kind: { $case: "toolResult", value: textResult(call.id, "Noon.", false) } }] },
  ],
  tools: [{ name: "clock", description: "The time.", parameters: '{"type":"object"}' }],
  temperature: 0.5,
  inputTokens: 50,
};
const { signal } = new AbortController();
const KEY = "the-credential";
const MODELS = [...new Set(Object.keys(snapshot.models).map((name) => name.replace(/^[^/]+\//, "")))];
const CLOUDS = {
  vertex: { project: "acme" },
  bedrock: { region: "us-east-1", apiKey: KEY },
  azure: { baseUrl: "https://acme.openai.azure.com", apiKey: KEY },
};

test.each([...wellKnown.keys()])("a recorded model of %s is sent what the model itself is", async (provider) => {
  const providers = { [provider]: CLOUDS[provider] ?? { apiKey: KEY } };
  const models = [...MODELS.filter((_, index) => index % 12 === 0), "claude-opus-5", "gemini-3.5-flash", "unknown"];
  let compared = 0;
  for (const [index, model] of models.entries()) {
    const candidate = Candidate.create({ provider, model, reasoning: index % 3 === 0 ? "high" : "" });
    const target = resolveTarget(candidate, providers, {}) as Target;
    const mustLimit = index % 2 === 0;
    const meter = { requiresPrice: false, requiresOutputLimit: mustLimit };
    const sent = prepare({ request, signal, meter }, candidate, target);
    if ("reason" in sent) continue;
    const recorded = recordTarget(target, []);
    expect(recorded).not.toContain(KEY);
    const rebuilt = await rebuildHttp({ request, signal }, candidate, recorded, { mustLimit, latestFilesOnly: false });
    const { protocol, host } = target.endpoint.url;
    expect(rebuilt, model).toMatchObject({ body: sent.http.body, url: `${protocol}//${host}${sent.http.path}` });
    compared++;
  }
  expect(compared).toBeGreaterThan(0);
});

test("no credential in an address or a header is recorded", () => {
  const entry = {
    baseUrl: "https://proxy.example/path-credential/v1?bare-credential&sig=query-credential&api-version=1",
    apiKey: KEY,
    headers: { "X-Custom": "header-credential", "Anthropic-Beta": "feature" },
  };
  const target = resolveTarget(Candidate.create({ provider: "acme", model: "m" }), { acme: entry }, {}) as Target;
  const recorded = recordTarget(target, ["path-credential"]);
  expect(recorded).not.toContain("credential");
  expect(JSON.parse(recorded)).toMatchObject({
    url: "https://proxy.example/[secret]/v1?[secret]&sig=[secret]&api-version=1",
    endpoint: { headers: { "x-custom": "[secret]", "anthropic-beta": "feature" } },
  });
});
