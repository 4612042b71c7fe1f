import { hash } from "node:crypto";
import type { Environment, ProtocolName, Providers } from "@turnpike/config";
import { hostFrom, keyFrom, wellKnown } from "./well-known.ts";

/** A provider with its config entry, environment variables and defaults applied. */
export interface Endpoint {
  readonly protocol: ProtocolName;
  readonly url: URL;
  /** The base URL without credentials or query, which is safe to show in a message. */
  readonly address: string;
  /** The well-known provider that this endpoint matches, by name or else by address. It selects the workarounds. */
  readonly vendor: string | undefined;
  readonly apiKey: string | undefined;
  /** A label such as "key 2 of 3", set only if the provider has several keys. */
  readonly keyName: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
  readonly maxTokensField: "max_tokens" | "max_completion_tokens";
  readonly timeouts: { readonly connectMs: number; readonly firstTokenMs: number; readonly idleMs: number };
  /** A hash of the protocol, address and key. It identifies the endpoint in signatures and cooldowns. */
  readonly id: string;
}

const timeouts = { connectMs: 10_000, firstTokenMs: 300_000, idleMs: 300_000 };

/** The API keys configured for a provider, in the order in which they are tried. */
export function keysOf(name: string, providers: Providers): string[] {
  return [...new Set([providers[name]?.apiKey ?? []].flat())].filter(Boolean);
}

/** Returns a provider's endpoint for one of its keys, or a message that says why the provider cannot be used. */
export function resolveEndpoint(name: string, providers: Providers, env: Environment, keyIndex = 0): Endpoint | string {
  const entry = providers[name] ?? {};
  const known = wellKnown.get(name);
  const baseUrl = entry.baseUrl ?? (known && (hostFrom(env, known) ?? known.baseUrl));
  if (!baseUrl) return `provider "${name}" is not configured`;
  const url = URL.parse(baseUrl);
  if (!url?.host) return `${known?.host?.variable} does not hold a valid address`;

  const keys = keysOf(name, providers);
  const apiKey = keys[keyIndex] || (known && keyFrom(env, known));
  if (!apiKey && known?.keys && baseUrl === known.baseUrl) {
    return `it has no key; set ${known.keys[0]} or providers.${name}.apiKey`;
  }
  // Most OpenAI-compatible servers support only Chat Completions, and read only max_tokens.
  const isOpenAi = url.host === "api.openai.com";
  const protocol = entry.protocol ?? known?.protocol ?? (isOpenAi ? "openai-responses" : "openai-chat");
  const isAzure = url.host.endsWith(".azure.com");
  return {
    protocol,
    url,
    address: `${url.protocol}//${url.host}${url.pathname}`,
    vendor: known ? name : [...wellKnown].find(([, other]) => new URL(other.baseUrl).host === url.host)?.[0],
    apiKey,
    keyName: keys.length > 1 ? `key ${keyIndex + 1} of ${keys.length}` : undefined,
    headers: Object.fromEntries(Object.entries(entry.headers ?? {}).map(([key, value]) => [key.toLowerCase(), value])),
    maxTokensField: entry.maxTokensField ?? (isOpenAi || isAzure ? "max_completion_tokens" : "max_tokens"),
    timeouts: { ...timeouts, ...entry.timeouts },
    id: hash("sha256", `${protocol} ${url.href} ${apiKey}`, "base64url").slice(0, 8),
  };
}
