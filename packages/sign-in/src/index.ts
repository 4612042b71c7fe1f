// Every way to authenticate other than by an API key. Each part is loaded when it is first used.
import type { IncomingMessage } from "node:http";
import { lazy } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { AdmittedRequest } from "@turnpike/http";
import type { ServiceContext } from "@turnpike/service-kit";
import type { Caller } from "@turnpike/tenancy";
import { ACCESS_TOKEN_PREFIX, isJwt } from "./credentials.ts";
import { keySuspended } from "./errors.ts";

export { bearerOf, OPENER_PREFIX } from "./credentials.ts";

const loadRoutes = lazy(() => import("./routes.ts"));
const loadKeyCookie = lazy(() => import("./key-cookie.ts"));

/** Claude Code asks for `/managed/settings`, and takes a 404 to mean that there are none. */
export function isForSignIn(path: string): boolean {
  return /^\/(auth\/|oauth\/|managed\/|\.well-known\/oauth-authorization-server$)/.test(path);
}

export class SignIn {
  readonly #context: ServiceContext;
  readonly #people = lazy(async () => (await import("./person-sign-in.ts")).openPersonSignIn(this.#context));
  readonly #services = lazy(async () => new (await import("./service-tokens.ts")).ServiceTokens(this.#context));

  constructor(context: ServiceContext) {
    this.#context = context;
  }

  /** Returns undefined unless the text looks like a token of a kind that the config allows. */
  async callerOfToken(token: string): Promise<Caller | undefined> {
    const { signIn, serviceAccounts } = this.#context.config();
    if (signIn && token.startsWith(ACCESS_TOKEN_PREFIX)) return (await this.#people()).oauth.callerOf(token);
    const isOfService = isJwt(token) && Object.keys(serviceAccounts).length > 0;
    return isOfService ? (await this.#services()).callerOf(token) : undefined;
  }

  /** Returns undefined unless the request has a person's cookie. */
  async callerOfCookie(request: IncomingMessage): Promise<Caller | undefined> {
    if (!this.#context.config().signIn || !request.headers.cookie) return undefined;
    const { browser, signIns } = await this.#people();
    const digest = browser.digestOf(request);
    return digest === undefined ? undefined : signIns.callerOf(digest);
  }

  /** For a key of `tenant` that depends on a person: returns a function that throws unless they still administer it. */
  async adminCheck(person: string, tenant: string): Promise<() => void> {
    if (!this.#context.config().signIn) throw keySuspended();
    return (await this.#people()).signIns.adminCheck(person, tenant);
  }

  /** The API key that the console keeps in a cookie. */
  async keptKey(request: IncomingMessage, opener: string): Promise<string> {
    return (await loadKeyCookie()).keptKey(request, opener);
  }

  /** Serves a path that `isForSignIn` accepts. `name` is the method and the path. */
  async serve(name: string, exchange: AdmittedRequest): Promise<void> {
    exchange.response.setHeader("cache-control", "no-store");
    const route = (await loadRoutes()).ROUTES.get(name);
    if (!route) throw new TurnpikeError("not_found", "unknown_path", `There is no ${name}.`);
    const { signIn } = this.#context.config();
    await route(exchange, signIn && (await this.#people()), signIn?.url);
  }
}
