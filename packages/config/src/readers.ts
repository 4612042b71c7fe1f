import { hash } from "node:crypto";
import readers from "./readers.json" with { type: "json" };
import { callerLimits } from "./sections/limits.ts";
import { matchesTool } from "./sections/tools.ts";

export const SERVICE_NAMES = ["ingress", "router", "turn-runner", "tool-executor", "compaction", "projector"] as const;

export type ServiceName = (typeof SERVICE_NAMES)[number];

/**
 * Whether a service uses the config value at a path. The first matching entry of readers.json decides, and a path that
 * is not listed is read by every service. The Helm chart uses a copy of that file to distribute secrets.
 */
export function reads(service: ServiceName, path: readonly PropertyKey[], written: unknown): boolean {
  if (service === "router" && path[0] === "providers" && routerCallsModels(written)) return true;
  if (service === "tool-executor" && path[0] === "providers" && knowledgeHasEmbeddings(written)) return true;
  if (service === "tool-executor" && path[0] === "agents" && path[2] === "prompt") return usesWebFetch(written);
  if (path[0] === "keys" && path[2] === "tenant" && service !== "ingress" && service !== "tool-executor") {
    return hasLimits(written, String(path[1]));
  }
  return readers.find((entry) => new RegExp(entry.path).test(path.join(".")))?.services.includes(service) ?? true;
}

/** A placeholder for a value that a service neither reads nor was given, so that the rest can still be validated. */
export function standIn(path: readonly PropertyKey[]): string {
  const word = `withheld-${hash("sha256", path.join(".")).slice(0, 12)}`;
  return /^(url|baseUrl|apiRoot)$/.test(String(path.at(-1))) ? `https://${word}.invalid` : word;
}

/** A service finds a key's limits by its tenant and its name. */
function hasLimits(written: unknown, key: string): boolean {
  const { keys } = written as { keys: Record<string, object> };
  return Object.keys(callerLimits).some((limit) => limit in (keys[key] ?? {}));
}

/** The router calls models for a chat decider, and for shadows and their judges. */
function routerCallsModels(written: unknown): boolean {
  const { deciders, plans } = written as Record<
    string,
    Record<string, { protocol?: unknown; shadow?: unknown } | null> | undefined
  >;
  return (
    Object.values(deciders ?? {}).some((decider) => /chat/i.test(String(decider?.protocol))) ||
    Object.values(plans ?? {}).some((plan) => plan?.shadow)
  );
}

function knowledgeHasEmbeddings(written: unknown): boolean {
  const { knowledge } = written as { knowledge?: Record<string, { embeddings?: unknown } | null> };
  return Object.values(knowledge ?? {}).some((base) => base?.embeddings);
}

/** tool-executor reads prompts only to find the addresses that they give to `web_fetch`. */
function usesWebFetch(written: unknown): boolean {
  const { agents } = written as { agents: Record<string, { tools?: { allow?: unknown } | null } | null> };
  return Object.values(agents).some((agent) => matchesTool([agent?.tools?.allow].flat().map(String), "web_fetch"));
}
