import { hash } from "node:crypto";
import type { Environment, ProtocolName, Providers } from "@turnpike/config";
import { azureProtocolOf } from "./clouds/azure.ts";
import type { CloudRoute, Login } from "./clouds/cloud.ts";
import { hostFrom, keyFrom, vendorAt, type WellKnown, wellKnown } from "./well-known.ts";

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
  /** Set for a cloud: its name in the catalog, and what its route says. */
  readonly cloud?: Pick<WellKnown, "catalog"> & Pick<CloudRoute, "form" | "hasListPrice">;
  /** How to sign in to a cloud that has no API key. */
  readonly login?: Login;
}

const timeouts = { connectMs: 10_000, firstTokenMs: 300_000, idleMs: 300_000 };

/** The API keys configured for a provider, in the order in which they are tried. */
export function keysOf(name: string, providers: Providers): string[] {
  return [...new Set([providers[name]?.apiKey ?? []].flat())].filter(Boolean);
}

/**
 * Returns a provider's endpoint for one of its keys, or a message that says why the provider cannot be used. A cloud's
 * endpoint depends on the model.
 */
export function resolveEndpoint(
  name: string,
  providers: Providers,
  env: Environment,
  keyIndex = 0,
  model = "",
): Endpoint | string {
  const entry = providers[name] ?? {};
  const baseModel = entry.models?.[model]?.baseModel ?? model;
  const knownName = wellKnownNameOf(name, providers);
  const known = wellKnown.get(knownName ?? "");
  const route = known?.cloud?.({ name, entry, env, model, baseModel });
  if (typeof route === "string") return route;
  const baseUrl = route?.baseUrl ?? entry.baseUrl ?? (known && (hostFrom(env, known) ?? known.baseUrl));
  if (!baseUrl) return `provider "${name}" is not configured`;
  const url = URL.parse(baseUrl);
  if (!url?.host) return `${known?.host?.variable} does not hold a valid address`;

  const keys = keysOf(name, providers);
  // A vendor's key from the environment is not sent to the address of an entry with another name.
  const takesVendorKey = known && (name === knownName || !entry.baseUrl);
  const apiKey = keys[keyIndex] || (takesVendorKey ? keyFrom(env, known) : undefined);
  if (!apiKey && known?.keys && baseUrl === known.baseUrl) {
    return `it has no key; set ${known.keys[0]} or providers.${name}.apiKey`;
  }
  const vendorOfHost = vendorAt(url.host);
  const vendor = route?.vendor ?? knownName ?? vendorOfHost;
  const protocol = entry.protocol ?? route?.protocol ?? known?.protocol ?? protocolAt(url, vendorOfHost, baseModel);
  // Most OpenAI-compatible servers read only max_tokens. OpenAI's reasoning models refuse it, behind a proxy too.
  const isOpenAi = vendorOfHost === "openai" || (vendor === "openai" && /^(gpt-[5-9]|o\d)/.test(baseModel));
  const isAzure = vendor === "azure" || url.host.endsWith(".azure.com");
  const isCloud = route || wellKnown.get(vendor ?? "")?.cloud;
  return {
    protocol,
    url,
    address: `${url.protocol}//${url.host}${url.pathname}`,
    vendor,
    apiKey,
    keyName: keys.length > 1 ? `key ${keyIndex + 1} of ${keys.length}` : undefined,
    headers: Object.fromEntries(Object.entries(entry.headers ?? {}).map(([key, value]) => [key.toLowerCase(), value])),
    maxTokensField: entry.maxTokensField ?? (isOpenAi || isAzure ? "max_completion_tokens" : "max_tokens"),
    timeouts: { ...timeouts, ...entry.timeouts },
    id: hash("sha256", `${protocol} ${url.href} ${apiKey}`, "base64url").slice(0, 8),
    cloud: isCloud && { ...route, catalog: wellKnown.get(knownName ?? vendor ?? "")?.catalog },
    login: apiKey || !route ? undefined : providers[name] ? route.login : refusedLogin(name),
  };
}

/** The well-known provider whose settings an entry has, if any. */
export function wellKnownNameOf(name: string, providers: Providers): string | undefined {
  return providers[name]?.vendor ?? knownNameOf(name, providers[name]?.baseUrl);
}

/**
 * Only an entry in the config allows the machine's own credentials to be used. Platforms set variables such as
 * AWS_REGION by themselves, and a tenant's plan can name any well-known provider.
 */
function refusedLogin(name: string): Login {
  const problem = `to use this machine's credentials, add providers: { ${name}: {} } to the config`;
  return { id: `refused ${name}`, open: () => Promise.reject(new Error(problem)) };
}

/** An entry that is named after a cloud, but gives a full address or somebody else's, is an ordinary provider. */
function knownNameOf(name: string, baseUrl: string | undefined): string | undefined {
  const known = wellKnown.get(name);
  if (!known?.cloud || !baseUrl) return known && name;
  const { host, pathname } = new URL(baseUrl);
  return pathname === "/" && known.hosts?.test(host) ? name : undefined;
}

/** Most OpenAI-compatible servers support only Chat Completions. */
function protocolAt({ pathname }: URL, vendor: string | undefined, model: string): ProtocolName {
  if (vendor && /\/anthropic\/v1\/?$/.test(pathname)) return "anthropic";
  if (vendor === "azure" && /\/openai\/v1\/?$/.test(pathname)) return azureProtocolOf(model);
  return vendor === "openai" ? "openai-responses" : "openai-chat";
}
