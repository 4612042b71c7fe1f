import { hash } from "node:crypto";
import { join } from "node:path";
import type { ConfigInput } from "@turnpike/config";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import type { FakeScript } from "@turnpike/testkit/fake-provider";
import type { Stack } from "./stack.ts";

/** Each release leaves `VERSION.backup` here, and `VERSION.json`, which says what it holds. Neither is ever edited. */
export const RELEASES = join(import.meta.dirname, "../releases");

const tools = { allow: ["clock", "memory_*"], ask: ["clock"] };

const auto = { mode: "difficulty" as const, regular: ["fake/small"], primary: ["fake/large"] };

/** What the stored sessions need in order to go on. */
export const CONFIG = {
  limits: { budget: { usd: 1000 } },
  deciders: { judge: { protocol: "chat", model: "fake/small", timeoutMs: 30_000 } },
  plans: { auto, judged: { ...auto, decider: "judge" } },
  agents: {
    main: { plan: "auto", default: true, tools, workers: ["clerk"] },
    brief: { model: "fake/large", history: { dm: { maxMessages: 4 } }, compaction: { enabled: false } },
    careful: { model: "fake/large", tools },
    judged: { plan: "judged", tools: { allow: ["write_file", "read_file"], maxResultChars: 1000 } },
    summed: { model: "fake/large", compaction: { preserveRecent: 2 } },
  },
  workers: { clerk: { agent: "brief" } },
} satisfies ConfigInput;

/** A user message that makes the model of `script` call a tool. */
export const call = (name: string, given = {}) => JSON.stringify({ name, arguments: given });

/** The model of the samples. As a decider it finds every task simple. */
export const script: FakeScript = ({ last }) => {
  if (last.text.startsWith('{"state"')) return JSON.stringify({ q0: { 0: 0.96, 1: 0.04 } });
  if (last.text === "fail") return { error: { status: 400, message: "no" } };
  const isCall = last.role === "user" && last.text.startsWith("{");
  return isCall ? { toolCalls: [JSON.parse(last.text)] } : `heard: ${last.text.slice(0, 40)}`;
};

/** All that the API says of these sessions, as JSON. A long text is replaced by its digest, to keep the file small. */
export async function viewsOf(stack: Stack, sessionIds: readonly string[]): Promise<unknown> {
  const sessions = sessionIds.map(async (sessionId) => ({
    tree: await stack.sessions.getTree({ sessionId }),
    timeline: await stack.client(EvidenceServiceDefinition).getTimeline({ sessionId }),
  }));
  const views = {
    sessions: await Promise.all(sessions),
    versions: await stack.client(PlanServiceDefinition).listVersions({ name: "auto" }),
    report: await stack.client(EvidenceServiceDefinition).getReport({ plan: "judged" }),
    keys: (await stack.client(KeyServiceDefinition).list({})).keys.filter(({ createdMs }) => createdMs > 0),
  };
  return JSON.parse(JSON.stringify(views), (_, value) =>
    typeof value === "string" && value.length > 10_000 ? hash("sha256", value) : value,
  );
}
