// A target as a step's record keeps it, and the request that it is sent. The config and the catalog change, so the
// record holds all that they said about the model at the time.
import { type Config, mask } from "@turnpike/config";
import type { Candidate } from "@turnpike/contracts/attempt";
import type { AttemptChoices } from "./call.ts";
import type { ModelInfo } from "./catalog/describe.ts";
import type { Endpoint } from "./endpoint.ts";
import { type CallToPrepare, hasFilesToFit, type Ineligible, prepare } from "./prepare.ts";
import { resolveTarget, type Target } from "./target.ts";

const SECRET = "[secret]";
/** The config's headers and query parameters whose values are known to be no credentials. */
const PUBLIC_HEADER = /^(anthropic-(version|beta)|openai-beta|content-type|accept(-encoding)?|user-agent)$/;
const PUBLIC_PARAMETER = "api-version";

interface RecordedTarget {
  readonly model: string;
  readonly info: Omit<ModelInfo, "price" | "requestsPerMinute">;
  readonly url: string;
  readonly endpoint: Pick<Endpoint, "protocol" | "vendor" | "apiKey" | "headers" | "maxTokensField" | "id" | "cloud">;
}

/** Writes what a request to the target depends on as JSON, with a placeholder for whatever may be a credential. */
export function recordTarget({ model, info, endpoint }: Target, secrets: readonly string[]): string {
  const { protocol, vendor, maxTokensField, id, apiKey, login, address, url, cloud } = endpoint;
  const { price: _, requestsPerMinute: __, ...abilities } = info;
  const query = [...url.searchParams].map(([name, value]) => {
    if (name === PUBLIC_PARAMETER) return `${name}=${encodeURIComponent(value)}`;
    return value ? `${encodeURIComponent(name)}=${SECRET}` : SECRET;
  });
  const headers = Object.entries(endpoint.headers).map(([name, value]) => [
    name,
    PUBLIC_HEADER.test(name) ? value : SECRET,
  ]);
  // A cloud's login signs a request as it leaves.
  if (login) headers.push(["authorization", SECRET]);
  const { origin, pathname } = url;
  // Some proxies take a token in the path. The host stays as it is, so that the address can be parsed.
  const base = origin === "null" ? address : origin + mask(pathname, apiKey ? [...secrets, apiKey] : secrets);
  const recorded: RecordedTarget = {
    model,
    info: abilities,
    url: query.length > 0 ? `${base}?${query.join("&")}` : base,
    endpoint: {
      ...{ protocol, vendor, maxTokensField, id },
      apiKey: apiKey && SECRET,
      headers: Object.fromEntries(headers),
      cloud: cloud?.form && { form: cloud.form },
    },
  };
  return JSON.stringify(recorded, (_, value) => {
    if (value instanceof RegExp) return { $pattern: value.source, flags: value.flags };
    return value === Infinity ? { $infinity: true } : value;
  });
}

/** What `recordTarget` would write for a candidate now, or why its provider cannot be used. */
export function recordCurrentTarget(candidate: Candidate, config: Config): string | Ineligible {
  const target = resolveTarget(candidate, config.providers, process.env);
  return "problem" in target ? { reason: target.problem } : recordTarget(target, config.tools.mask);
}

function readTarget(json: string): Target {
  const { model, info, url, endpoint }: RecordedTarget = JSON.parse(json, (_, value) => {
    if (value?.$pattern !== undefined) return new RegExp(value.$pattern, value.flags);
    return value?.$infinity ? Infinity : value;
  });
  const timeouts = { connectMs: 0, firstTokenMs: 0, idleMs: 0 };
  return {
    ...{ model, key: "", spare: undefined },
    info: { ...info, price: undefined, requestsPerMinute: undefined },
    endpoint: { ...endpoint, url: new URL(url), address: url, keyName: undefined, timeouts },
  };
}

export interface RebuiltHttp {
  readonly protocol: string;
  readonly url: string;
  readonly headers: Record<string, string>;
  readonly body: string | Buffer;
}

/** Builds the HTTP request of one attempt again, with the functions that built it then. Nothing is sent. */
export async function rebuildHttp(
  given: Omit<CallToPrepare, "meter" | "original">,
  candidate: Candidate,
  recordedTarget: string,
  { mustLimit, latestFilesOnly: latestOnly }: AttemptChoices,
): Promise<RebuiltHttp | Ineligible> {
  const target = readTarget(recordedTarget);
  const call = { ...given, meter: { requiresPrice: false, requiresOutputLimit: mustLimit } };
  // The call's other candidates can only make this one ineligible, and it was not.
  const prepared = hasFilesToFit(call.request)
    ? await (await import("./media/fit.ts")).prepareWithMedia(call, candidate, target, { targets: [], latestOnly })
    : prepare(call, candidate, target);
  if ("reason" in prepared) return prepared;
  const { protocol, url } = target.endpoint;
  const { path, headers, body } = prepared.http;
  return {
    protocol,
    url: `${url.protocol}//${url.host}${path}`,
    headers: headers as Record<string, string>,
    body: body as string | Buffer,
  };
}
