import { join } from "node:path";
import type { ConfigInput } from "@turnpike/config";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import type { Stack } from "./stack.ts";

/** Each release leaves `VERSION.backup` here, and `VERSION.json`, which says what it holds. Neither is ever edited. */
export const RELEASES = join(import.meta.dirname, "../releases");

const tools = { allow: ["clock", "memory_*"], ask: ["clock"] };

/** What the stored sessions need in order to go on. */
export const CONFIG = {
  plans: { auto: { mode: "difficulty", regular: ["fake/small"], primary: ["fake/large"] } },
  agents: {
    main: { plan: "auto", default: true, tools, workers: ["clerk"] },
    brief: { model: "fake/large", history: { dm: { maxMessages: 4 } }, compaction: { enabled: false } },
    summed: { model: "fake/large", compaction: { preserveRecent: 2 } },
  },
  workers: { clerk: { agent: "brief" } },
} satisfies ConfigInput;

/** All that the API says of these sessions, as JSON. */
export async function viewsOf(stack: Stack, sessionIds: readonly string[]): Promise<unknown> {
  const sessions = sessionIds.map(async (sessionId) => ({
    tree: await stack.sessions.getTree({ sessionId }),
    timeline: await stack.client(EvidenceServiceDefinition).getTimeline({ sessionId }),
  }));
  const views = {
    sessions: await Promise.all(sessions),
    versions: await stack.client(PlanServiceDefinition).listVersions({ name: "auto" }),
    keys: (await stack.client(KeyServiceDefinition).list({})).keys.filter(({ createdMs }) => createdMs > 0),
  };
  return JSON.parse(JSON.stringify(views));
}
