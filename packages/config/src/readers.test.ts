import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseConfig } from "./load.ts";
import { SERVICE_NAMES } from "./readers.ts";

const written = {
  keys: { one: { secret: "${KEY}" }, two: { secret: "${KEY}-2" } },
  providers: { acme: { baseUrl: "${ACME_URL}", apiKey: "${ACME_KEY}" } },
  deciders: { judge: { protocol: "custom", url: "https://judge.example", apiKey: "${JUDGE_KEY}" } },
  mcpServers: { crm: { url: "https://${CRM_HOST}/mcp", headers: { authorization: "Bearer ${CRM_KEY}" } } },
  hooks: { guard: { url: "${GUARD_URL}", on: ["beforeTool"] } },
  channels: { telegram: { token: "${BOT}" } },
  agents: { main: { model: "acme/large" } },
};

function needs(service, config = written) {
  try {
    parseConfig(config, {}, "It", service);
    return [];
  } catch (error) {
    const faults = error.message.split("\n").slice(1);
    return [...new Set(faults.map((fault) => /variable (\w+) is not set/.exec(fault)?.[1] ?? fault))];
  }
}

test("a service needs only the variables that it reads", () => {
  expect(Object.fromEntries(SERVICE_NAMES.map((service) => [service, needs(service)]))).toEqual({
    ingress: ["KEY", "ACME_URL", "ACME_KEY", "GUARD_URL", "BOT"],
    router: ["ACME_URL", "JUDGE_KEY", "GUARD_URL"],
    "turn-runner": ["ACME_URL", "ACME_KEY", "GUARD_URL"],
    "tool-executor": ["CRM_HOST", "CRM_KEY", "GUARD_URL"],
    compaction: ["ACME_URL", "ACME_KEY", "GUARD_URL"],
    projector: [],
  });
  expect(needs(undefined)).toHaveLength(8);
});

test("the router needs providers' keys once a model decides", () => {
  const deciders = { judge: { protocol: "chat", model: "acme/small" } };
  expect(needs("router", { ...written, deciders })).toEqual(["ACME_URL", "ACME_KEY", "GUARD_URL"]);
});

test("the services that call models need a key's tenant once the key has limits", () => {
  const withKey = (more) =>
    needs("turn-runner", { ...written, keys: { one: { secret: "s", tenant: "${TEAM}", ...more } } });
  expect(withKey({})).not.toContain("TEAM");
  expect(withKey({ budget: { usd: 1 } })).toContain("TEAM");
});

test("tool-executor needs providers' keys once a knowledge base has embeddings", () => {
  const withBase = (help) => needs("tool-executor", { ...written, knowledge: { help } });
  expect(withBase({ folder: "kb" })).not.toContain("ACME_KEY");
  expect(withBase({ embeddings: "acme/embed" })).toContain("ACME_KEY");
});

test("tool-executor masks every secret that it is given, read or not", () => {
  const env = {
    GUARD_URL: "https://guard.example",
    CRM_HOST: "crm.example",
    CRM_KEY: "crm-secret-1",
    ACME_KEY: "acme-secret-1",
  };
  expect(parseConfig(written, env, "It", "tool-executor").tools.mask).toEqual(
    expect.arrayContaining(["crm-secret-1", "acme-secret-1"]),
  );
});

test("each key in a provider's list is masked, and needed only by those that call models", () => {
  const config = { providers: { acme: { baseUrl: "https://acme.example", apiKey: ["acme-secret-1", "${SPARE}"] } } };
  expect([needs("ingress", config), needs("router", config)]).toEqual([["SPARE"], []]);
  expect(parseConfig(config, {}, "It", "tool-executor").tools.mask).toContain("acme-secret-1");
});

test("the Helm chart has the same table", () => {
  const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
  expect(read("../../../infra/helm/turnpike/readers.json")).toBe(read("./readers.json"));
});
