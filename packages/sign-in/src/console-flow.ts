import type { IncomingMessage } from "node:http";
import { TurnpikeError } from "@turnpike/contracts/error";
import { type AdmittedRequest, header } from "@turnpike/http";
import { forCaller, type ServiceContext } from "@turnpike/service-kit";
import { digestOf } from "@turnpike/tenancy";
import { randomNonce, randomPKCECodeVerifier, randomState } from "openid-client";
import { Cookie } from "./cookies.ts";
import { providerUnavailable, signedOut } from "./errors.ts";
import { describeFailure } from "./provider.ts";
import { AnonymousLimiter, clientAddress } from "./rate-limiter.ts";
import { settingsOf } from "./settings.ts";
import type { SignIns } from "./sign-ins.ts";

/** How long somebody may take at the identity provider. */
const FLOW_MS = 600_000;
const REFUSAL_MS = 60_000;
/** The address to return to travels in a cookie, which holds 4 KB. */
const MAX_NEXT_LENGTH = 1000;

/** The console's sign-in by OIDC's code flow. Until the provider has confirmed somebody, only their browser holds state. */
export class ConsoleFlow {
  readonly #context: ServiceContext;
  readonly #signIns: SignIns;
  readonly #limiter = new AnonymousLimiter();

  constructor(context: ServiceContext, signIns: SignIns) {
    this.#context = context;
    this.#signIns = signIns;
  }

  /** Sends the browser to the provider. */
  async begin(exchange: AdmittedRequest): Promise<void> {
    const { config, sealer, provider } = settingsOf(this.#context);
    const next = ownPage(config.url, new URL(exchange.request.url ?? "", config.url).searchParams.get("next"));
    await this.#redirect(exchange, next, async () => {
      const flow = { state: randomState(), nonce: randomNonce(), verifier: randomPKCECodeVerifier() };
      const address = await provider.authorizationUrl(flow).catch(this.#failed);
      const sealed = sealer.seal("code flow", { ...flow, next, expiresMs: Date.now() + FLOW_MS });
      this.#flowCookie(flow.state).set(exchange.response, sealed, FLOW_MS);
      return address.href;
    });
  }

  /** Takes the browser back from the provider. */
  async finish(exchange: AdmittedRequest): Promise<void> {
    const { request, response } = exchange;
    const { config, sealer, provider } = settingsOf(this.#context);
    const callback = new URL(request.url ?? "", config.url);
    const cookie = this.#flowCookie(callback.searchParams.get("state") ?? "");
    const flow = sealer.open("code flow", cookie.read(request));
    await this.#redirect(exchange, flow?.next ?? `${config.url}/`, async () => {
      if (!flow || flow.expiresMs <= Date.now()) {
        const message = "This sign-in took too long, or was begun in another browser. Try again.";
        throw new TurnpikeError("unauthenticated", "stale_sign_in", message);
      }
      cookie.clear(response);
      this.#limiter.take(clientAddress(request, config.trustedProxies));
      const { identity, refreshToken } = await provider.finish(callback, flow).catch(this.#failed);
      const secret = await this.#signIns.startInConsole(identity, refreshToken);
      const lifeMs = this.#signIns.endOf(digestOf(secret)) - Date.now();
      this.#cookie("person").set(response, sealer.seal("cookie", { secret }), lifeMs);
      this.#cookie("refusal").clear(response);
      return flow.next;
    });
  }

  /** Why this browser's last attempt failed, if it has just done so. */
  refusalOf(request: IncomingMessage): string | undefined {
    return settingsOf(this.#context).sealer.open("refusal", this.#cookie("refusal").read(request))?.message;
  }

  /** The digest of the sign-in in the request's cookie, if it has one. It throws unless the console sent the request. */
  digestOf(request: IncomingMessage): string | undefined {
    const { config, sealer } = settingsOf(this.#context);
    const sealed = this.#cookie("person").read(request);
    if (!sealed) return undefined;
    if (header(request, "origin") !== config.url) {
      throw new TurnpikeError("forbidden", "origin_not_allowed", `Only a page of ${config.url} may use its sign-in.`);
    }
    const opened = sealer.open("cookie", sealed);
    if (!opened) throw signedOut();
    return digestOf(opened.secret);
  }

  async signOut({ request, response }: AdmittedRequest): Promise<void> {
    const { config, sealer } = settingsOf(this.#context);
    if (header(request, "origin") !== config.url) return;
    const opened = sealer.open("cookie", this.#cookie("person").read(request));
    if (opened) await this.#signIns.end(digestOf(opened.secret));
    this.#cookie("person").clear(response);
  }

  /**
   * Redirects to where `step` says. If that fails, the console shows why at `fallback`. The reason goes in a cookie,
   * since anybody could put words of their own in an address.
   */
  async #redirect({ response }: AdmittedRequest, fallback: string, step: () => Promise<string>): Promise<void> {
    const location = await step().catch((error: unknown) => {
      const { message } = forCaller(error, this.#context);
      this.#cookie("refusal").set(response, settingsOf(this.#context).sealer.seal("refusal", { message }), REFUSAL_MS);
      return fallback;
    });
    response.writeHead(303, { location, "referrer-policy": "no-referrer" }).end();
  }

  readonly #failed = (error: unknown): never => {
    const cause = describeFailure(error);
    this.#context.logger.warn({ cause }, "a sign-in failed at the identity provider");
    throw providerUnavailable(`Signing in at the identity provider failed: ${cause}`, error);
  };

  #cookie(name: "person" | "refusal"): Cookie {
    return new Cookie(settingsOf(this.#context).config.url, name);
  }

  /** Each attempt has its own, so that several tabs can sign in at once. It must come along from the provider's site. */
  #flowCookie(state: string): Cookie {
    return new Cookie(settingsOf(this.#context).config.url, `flow_${state.slice(0, 8)}`, "lax");
  }
}

/** The address of `next` if that is a page of the console, or else that of its first page. */
export function ownPage(origin: string, next: string | null): string {
  const url = URL.parse(next ?? "/", origin);
  const isOwn = url?.href.startsWith(`${origin}/`) && !url.pathname.startsWith("/auth/");
  // A fragment could hold a key, which the console would sign in with.
  const address = url && isOwn ? origin + url.pathname + url.search : "";
  return address && address.length <= MAX_NEXT_LENGTH ? address : `${origin}/`;
}
