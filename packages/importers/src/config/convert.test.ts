import { join } from "node:path";
import { parseConfig, readJson5 } from "@turnpike/config";
import { expect, test } from "vitest";
import { samples, sampleTest } from "../../test/files.ts";
import { convertOpenClawConfig } from "./convert.ts";

const sample = async (name) => convertOpenClawConfig(await readJson5(join(samples, "openclaw/configs", name)));
const paths = ({ notCarried }) => notCarried.map((line) => line.split(": ")[0]).filter((path) => path !== "Behaviour");
const agents = { defaults: { model: "openai/gpt-5" } };

sampleTest("both dialects give the same agents, plans and bindings", async () => {
  const newer = await sample("01-two-agents-telegram.v2026.9.json");
  const older = await sample("02-two-agents-legacy-list.v2026.5.json");
  expect(newer.config.agents).toEqual({ main: { plan: "main" }, support: { model: "mock/m2" } });
  expect(older.config.agents).toEqual({ ...newer.config.agents, main: { plan: "main", default: true } });
  for (const { config, notCarried } of [newer, older]) {
    expect(config.plans).toEqual({ main: { mode: "fixed", candidates: ["mock/m1", "backup/b1"] } });
    expect(parseConfig(config).bindings.map(({ agentId }) => agentId)).toEqual(["main", "support", "support"]);
    expect(config.identities).toEqual({ alice: ["telegram:111", "telegram:112", "slack:U0ALICE"] });
    expect(notCarried.join()).not.toMatch(/mock-key|900:mock|mock-gateway-token/);
  }
});

sampleTest("a team's config keeps its references, prices, queue and summary model", async () => {
  const converted = await sample("03-team-slack-discord.v2026.9.json5");
  const environment = { LLM_KEY: "k", SLACK_BOT_TOKEN: "b", SLACK_APP_TOKEN: "a", DISCORD_TOKEN: "d" };
  const { providers, agents, bindings, channels } = parseConfig(converted.config, environment);
  expect(converted.config.providers.llm.apiKey).toBe("${LLM_KEY}");
  expect(providers.llm.models.large.price).toEqual({ input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 });
  expect(agents.oncall).toMatchObject({
    queue: { mode: "steer", maxMessages: 20 },
    compaction: { model: "llm/small" },
  });
  expect(bindings).toHaveLength(4);
  expect(channels.slack.default).toMatchObject({ token: "b", appToken: "a", allowFrom: ["U0ALICE"], pairing: false });
  expect([...channels.slack.default.groups]).toEqual([["C0INCIDENT", { requireMention: false, allowFrom: ["*"] }]]);
  expect([...channels.discord.default.groups.keys()]).toEqual(["900100"]);
  expect(paths(converted)).toEqual(
    expect.arrayContaining(["channels.slack.replyToMode", "bindings[3].session", "session.reset"]),
  );
});

test("a config without agents has the agent main, whose direct messages are no longer shared", () => {
  const { config, notCarried } = convertOpenClawConfig({ agents });
  expect(config).toEqual({ agents: { main: { model: "openai/gpt-5", default: true } } });
  expect(notCarried[0]).toContain("now each person has their own");
});

test("an alias, a secret from the environment and an Anthropic address are translated", () => {
  const apiKey = { source: "env", provider: "default", id: "KEY" };
  const { config } = convertOpenClawConfig({
    models: { providers: { a: { api: "anthropic-messages", baseUrl: "https://a.example/", apiKey } } },
    agents: { defaults: { model: "big", models: { "a/large": { alias: "big" } } } },
  });
  expect(config.providers.a).toEqual({ protocol: "anthropic", baseUrl: "https://a.example/v1", apiKey: "${KEY}" });
  expect(config.agents.main.model).toBe("a/large");
});

test("what cannot be carried is listed, along with whatever depends on it", () => {
  const converted = convertOpenClawConfig({
    models: { providers: { aws: { api: "bedrock-converse-stream" } } },
    agents: { ...agents, entries: { a: { model: "aws/x" }, b: { novel: 1 } } },
    bindings: [
      { agentId: "a", match: { channel: "slack" } },
      { agentId: "b", match: { channel: "slack", novel: 1 } },
    ],
  });
  expect(converted.config).toEqual({ agents: { b: { model: "openai/gpt-5" } } });
  expect(paths(converted)).toEqual([
    "models.providers.aws",
    "agents.entries.a",
    "bindings[0]",
    "bindings[1]",
    "agents.entries.b.novel",
  ]);
});

test("MCP servers on stdio and streamable HTTP are carried", () => {
  const crm = { command: "node", args: ["crm.js"], env: { TOKEN: "${CRM}" } };
  const wiki = { url: "https://wiki.example/mcp", headers: { Authorization: "Bearer ${WIKI}" } };
  const servers = {
    crm: { ...crm, workingDirectory: "/srv", requestTimeoutMs: 5000 },
    wiki: { ...wiki, transport: "streamable-http" },
    sse: wiki,
    oauth: { ...wiki, transport: "streamable-http", auth: "oauth" },
    off: { ...crm, enabled: false },
  };
  const converted = convertOpenClawConfig({ agents, mcp: { servers } });
  expect(converted.config.mcpServers).toEqual({ crm: { ...crm, cwd: "/srv" }, wiki });
  expect(paths(converted)).toEqual(["sse", "oauth", "off", "crm.requestTimeoutMs"].map((key) => `mcp.servers.${key}`));
});

test("anything but an object is refused", () => {
  expect(() => convertOpenClawConfig([])).toThrow("is an object");
});

test("chat accounts are carried, and who may use them is never widened", () => {
  const converted = convertOpenClawConfig({
    channels: {
      telegram: {
        allowFrom: ["tg:1", "@ann"],
        groups: { "-5": {}, "-6": { enabled: false } },
        accounts: { a: { botToken: "1:a" }, b: { botToken: "1:b", dmPolicy: "disabled", groupPolicy: "disabled" } },
      },
      discord: { token: "d", guilds: { 7: { users: ["2"], channels: { 8: {} } }, 9: { roles: ["3"] } } },
      slack: { enabled: false, botToken: "s" },
      irc: { nick: "x" },
    },
  });
  const groups = { "-5": { allowFrom: ["1"] }, "-6": { allowFrom: [] } };
  expect(converted.config.channels).toEqual({
    telegram: { accounts: { a: { token: "1:a", allowFrom: ["1"], groups }, b: { token: "1:b", pairing: false } } },
    discord: { accounts: { default: { token: "d", groups: { 8: { allowFrom: ["2"] }, 9: { allowFrom: [] } } } } },
  });
  const left = ["channels.telegram.allowFrom[1]", "channels.slack", "channels.irc"];
  expect(paths(converted)).toEqual(expect.arrayContaining(left));
  expect(converted.notCarried.join()).toContain("a group lists people and not roles");
});
