import { hash } from "node:crypto";
import type { Environment, ProtocolName, Providers } from "@turnpike/config";
import { hostFrom, keyFrom, wellKnown } from "./well-known.ts";

/** A provider with its config entry, environment variables and defaults applied. */
export interface Endpoint {
  readonly protocol: ProtocolName;
  readonly url: URL;
  /** The base URL without credentials or query, fit for a message. */
  readonly address: string;
  /** The well-known provider that it is, by name or else by address. That selects its quirks. */
  readonly vendor: string | undefined;
  readonly apiKey: string | undefined;
  /** Tells the key from the provider's others, if it has any. */
  readonly keyName: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
  readonly maxTokensField: "max_tokens" | "max_completion_tokens";
  readonly timeouts: { readonly connectMs: number; readonly firstTokenMs: number; readonly idleMs: number };
  /** Changes with the protocol, address or key. It names the issuer of a signature and the subject of a cooldown. */
  readonly id: string;
}

const timeouts = { connectMs: 10_000, firstTokenMs: 300_000, idleMs: 300_000 };

/** A provider's own keys, in the order in which they are tried. */
export function keysOf(name: string, providers: Providers): string[] {
  return [...new Set([providers[name]?.apiKey ?? []].flat())].filter(Boolean);
}

/** The endpoint of a provider with one of its keys, or why it has none. */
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
  // Most servers that stand in for OpenAI speak only Chat Completions, and read only max_tokens.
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
