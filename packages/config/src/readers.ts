import { hash } from "node:crypto";

export const SERVICE_NAMES = ["ingress", "router", "turn-runner", "tool-executor", "compaction", "projector"] as const;

export type ServiceName = (typeof SERVICE_NAMES)[number];

const MODEL_CALLERS: readonly ServiceName[] = ["ingress", "turn-runner", "compaction"];
const PROVIDER_CREDENTIALS = /^providers\.[^.]+\.(apiKey|headers)/;

/** Who reads the values under a path. The first match counts, and every service reads what is not listed. */
const READERS: readonly (readonly [RegExp, readonly ServiceName[]])[] = [
  [/^keys\.[^.]+\.secret/, ["ingress"]],
  [/^keys\.[^.]+\.tenant/, ["ingress", "tool-executor"]],
  [/^channels\./, ["ingress"]],
  [PROVIDER_CREDENTIALS, MODEL_CALLERS],
  [/^providers\./, [...MODEL_CALLERS, "router"]],
  [/^deciders\.[^.]+\.(apiKey|headers)/, ["router"]],
  // A plan's version records its decider's address, and ingress publishes too.
  [/^deciders\./, ["router", "ingress"]],
  [/^hooks\.[^.]+\.(url|headers)/, ["turn-runner"]],
  [/^agents\.[^.]+\.prompt/, ["turn-runner", "tool-executor"]],
  [/^(tools|mcpServers|workers\.[^.]+\.acp\.(command|args|env))\b/, ["tool-executor"]],
];

/** Whether a service uses the value at a path of the config as it is written. */
export function reads(service: ServiceName, path: readonly PropertyKey[], written: unknown): boolean {
  const dotted = path.join(".");
  if (service === "router" && PROVIDER_CREDENTIALS.test(dotted)) return hasChatDecider(written);
  return READERS.find(([pattern]) => pattern.test(dotted))?.[1].includes(service) ?? true;
}

/** Takes the place of a value that a service neither reads nor was given, so that the rest can still be checked. */
export function standIn(path: readonly PropertyKey[]): string {
  const word = `withheld-${hash("sha256", path.join(".")).slice(0, 12)}`;
  return /^(url|baseUrl|apiRoot)$/.test(String(path.at(-1))) ? `https://${word}.invalid` : word;
}

function hasChatDecider(written: unknown): boolean {
  const { deciders } = written as { deciders?: Record<string, { protocol?: unknown } | null> };
  return Object.values(deciders ?? {}).some((decider) => /chat/i.test(String(decider?.protocol)));
}
