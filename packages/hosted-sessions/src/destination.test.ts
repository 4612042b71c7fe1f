import { parseConfig } from "@turnpike/config";
import { expect, test } from "vitest";
import { namedSession } from "./destination.ts";

const providers = { acme: { protocol: "openai-chat", baseUrl: "http://127.0.0.1:9000/v1" } };
const agent = { model: "acme/small" };

test("a message that names no agent is bound by the present config alone, or is told why it cannot be", () => {
  let config = parseConfig({ providers });
  const send = () =>
    namedSession({ config: () => config }, { tenant: "t", key: "k", role: "admin", limits: {} }, "", "ops");
  expect(send).toThrow(expect.objectContaining({ kind: "invalid", code: "no_agent" }));

  const bindings = [{ agentId: "b", match: { channel: "api", peer: { kind: "dm", id: "ops" } } }];
  config = parseConfig({ providers, agents: { a: agent, b: agent }, bindings });
  expect(send()).toMatchObject({
    address: { tenant: "t", sessionId: expect.stringMatching(/^[0-9a-f]{32}$/) },
    session: { agent: "b", name: "ops" },
  });
});
