import { lazy } from "@turnpike/concurrency";
import type { SignInConfig } from "@turnpike/config";
import * as oidc from "openid-client";
import { type Claims, claimAt, type Identity, identityOf } from "./claims.ts";

const CALLBACK_PATH = "/auth/callback";

const TIMEOUT_SECONDS = 5;
const USUAL_SCOPES = ["profile", "email", "offline_access"];
/** These OAuth errors blame Turnpike's registration or the provider itself, and say nothing about the person. */
const NOT_ABOUT_THE_PERSON =
  /^(invalid_client|unauthorized_client|unsupported_grant_type|server_error|temporarily_unavailable)$/;

export interface CodeFlow {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

type Tokens = oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers;

/** The OIDC identity provider. */
export class Provider {
  readonly #config: SignInConfig;
  readonly #clients = lazy(() => this.#discover());

  constructor(config: SignInConfig) {
    this.#config = config;
  }

  async authorizationUrl({ state, nonce, verifier }: CodeFlow): Promise<URL> {
    const { forSignIn } = await this.#clients();
    const { url, scopes, parameters } = this.#config;
    const offered = forSignIn.serverMetadata().scopes_supported;
    const usual = offered ? [...USUAL_SCOPES, "groups"].filter((scope) => offered.includes(scope)) : USUAL_SCOPES;
    return oidc.buildAuthorizationUrl(forSignIn, {
      ...parameters,
      redirect_uri: url + CALLBACK_PATH,
      scope: [...new Set(["openid", ...(scopes ?? usual)])].join(" "),
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      state,
      nonce,
    });
  }

  /** Exchanges the code in the callback's address, and checks the ID token. */
  async finish(callback: URL, { state, nonce, verifier }: CodeFlow) {
    const { forSignIn } = await this.#clients();
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier, idTokenExpected: true };
    const tokens = await oidc.authorizationCodeGrant(forSignIn, callback, checks);
    return { identity: await this.identify(tokens, tokens.claims()?.sub ?? ""), refreshToken: tokens.refresh_token };
  }

  /** Returns undefined if the provider refuses the token. It throws if the provider could not be asked. */
  async refresh(refreshToken: string): Promise<Tokens | undefined> {
    const { forRefresh } = await this.#clients();
    try {
      return await oidc.refreshTokenGrant(forRefresh, refreshToken);
    } catch (error) {
      // The standard error is `invalid_grant`, but providers also use others for a token that they no longer accept.
      const isRefusal = error instanceof oidc.ResponseBodyError && [400, 401, 403].includes(error.status);
      if (isRefusal && !NOT_ABOUT_THE_PERSON.test(error.error)) return undefined;
      throw error;
    }
  }

  /** Reads the ID token's claims, and asks the userinfo endpoint if the groups are not among them. */
  async identify(tokens: Tokens, subject: string): Promise<Identity> {
    const { forRefresh } = await this.#clients();
    const ofToken: Claims | undefined = tokens.claims();
    if (ofToken && ofToken.sub !== subject) throw new Error("The ID token is about another subject.");
    const hasGroups = ofToken && claimAt(ofToken, this.#config.groupsClaim) !== undefined;
    if (ofToken && (hasGroups || !forRefresh.serverMetadata().userinfo_endpoint))
      return identityOf(ofToken, this.#config);
    const more = await oidc.fetchUserInfo(forRefresh, tokens.access_token, subject);
    return identityOf({ ...ofToken, ...more }, this.#config);
  }

  async #discover() {
    const { issuer, clientId, clientSecret } = this.#config;
    const authenticate: oidc.ClientAuth = (server, ...request) => {
      const takesBasic = server.token_endpoint_auth_methods_supported?.includes("client_secret_basic") ?? true;
      return (takesBasic ? oidc.ClientSecretBasic : oidc.ClientSecretPost)(clientSecret)(server, ...request);
    };
    // The config allows plain HTTP only on loopback.
    const execute = new URL(issuer).protocol === "http:" ? [oidc.allowInsecureRequests] : [];
    const options = { execute: [...execute, oidc.enableNonRepudiationChecks], timeout: TIMEOUT_SECONDS };
    const forSignIn = await oidc.discovery(new URL(issuer), clientId, undefined, authenticate, options);
    // A refresh relies on TLS alone, as OIDC allows. Failing to fetch the keys would lose the rotated refresh token.
    const forRefresh = new oidc.Configuration(forSignIn.serverMetadata(), clientId, undefined, authenticate);
    forRefresh.timeout = TIMEOUT_SECONDS;
    for (const apply of execute) apply(forRefresh);
    return { forSignIn, forRefresh };
  }
}

/** Says what went wrong at the provider, without any token. */
export function describeFailure(error: unknown): string {
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError) {
    return withHint([error.error, error.error_description].filter(Boolean).join(": ").slice(0, 500));
  }
  if (error instanceof oidc.WWWAuthenticateChallengeError) {
    return withHint(error.cause[0]?.parameters.error ?? error.message);
  }
  if (!(error instanceof Error)) return String(error);
  if (error.cause instanceof Response) return `HTTP ${error.cause.status} from ${error.cause.url}`;
  return error.cause instanceof Error ? describeFailure(error.cause) : error.message;
}

function withHint(failure: string): string {
  return failure.startsWith("invalid_client") ? `${failure} (check signIn.clientId and signIn.clientSecret)` : failure;
}
