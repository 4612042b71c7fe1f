import { type AdmittedRequest, HTTP_STATUS, readBody, sendJson } from "@turnpike/http";
import { forCaller, invalid, type ServiceContext } from "@turnpike/service-kit";
import { type Caller, digestOf } from "@turnpike/tenancy";
import { ACCESS_TOKEN_PREFIX, REFRESH_TOKEN_PREFIX } from "./credentials.ts";
import type { DeviceFlow } from "./device-flow.ts";
import { invalidToken } from "./errors.ts";
import { clientAddress } from "./rate-limiter.ts";
import { settingsOf } from "./settings.ts";
import type { SignIns } from "./sign-ins.ts";

const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";
const ACCESS_TOKEN_MS = 3_600_000;
const MAX_FORM_BYTES = 2 ** 20;

/** The OAuth endpoints with which `turnpike login` and Claude Code get, renew and revoke their tokens. */
export class OAuthServer {
  readonly #context: ServiceContext;
  readonly #signIns: SignIns;
  readonly #devices: DeviceFlow;

  constructor(context: ServiceContext, signIns: SignIns, devices: DeviceFlow) {
    this.#context = context;
    this.#signIns = signIns;
    this.#devices = devices;
  }

  /** As RFC 8414 defines it. */
  metadata(): object {
    const { url } = settingsOf(this.#context).config;
    return {
      issuer: url,
      device_authorization_endpoint: `${url}/oauth/device_authorization`,
      token_endpoint: `${url}/oauth/token`,
      revocation_endpoint: `${url}/oauth/revoke`,
      grant_types_supported: [DEVICE_GRANT, "refresh_token"],
      response_types_supported: [],
      token_endpoint_auth_methods_supported: ["none"],
      revocation_endpoint_auth_methods_supported: ["none"],
    };
  }

  authorizeDevice(exchange: AdmittedRequest): Promise<void> {
    const address = clientAddress(exchange.request, settingsOf(this.#context).config.trustedProxies);
    return this.#answer(exchange, () => this.#devices.begin(address));
  }

  /** A refresh token is never replaced, so any number of terminals and replicas may renew with it at once. */
  grant(exchange: AdmittedRequest): Promise<void> {
    return this.#answer(exchange, async (form) => {
      const { sealer } = settingsOf(this.#context);
      const secret = await this.#secretFor(form);
      const digest = digestOf(secret);
      await this.#signIns.callerOf(digest);
      const expiresMs = Math.min(Date.now() + ACCESS_TOKEN_MS, this.#signIns.endOf(digest));
      return {
        token_type: "Bearer",
        access_token: ACCESS_TOKEN_PREFIX + sealer.seal("access token", { secret, expiresMs }),
        expires_in: Math.ceil((expiresMs - Date.now()) / 1000),
        refresh_token: form.get("refresh_token") ?? REFRESH_TOKEN_PREFIX + sealer.seal("refresh token", { secret }),
      };
    });
  }

  /** Either token ends the whole sign-in. As RFC 7009 says, an unknown token is no error. */
  revoke(exchange: AdmittedRequest): Promise<void> {
    return this.#answer(exchange, async (form) => {
      const token = form.get("token") ?? "";
      const opened = this.#openRefreshToken(token) ?? this.#openAccessToken(token);
      if (opened) await this.#signIns.end(digestOf(opened.secret));
      return {};
    });
  }

  callerOf(accessToken: string): Promise<Caller> {
    const opened = this.#openAccessToken(accessToken);
    if (!opened) throw invalidToken("this Turnpike did not issue it, or its client secret has changed");
    return this.#signIns.callerOf(digestOf(opened.secret), opened.expiresMs);
  }

  async #secretFor(form: URLSearchParams): Promise<string> {
    const grantType = form.get("grant_type");
    if (grantType === DEVICE_GRANT) return this.#devices.poll(form.get("device_code") ?? "");
    if (grantType !== "refresh_token") {
      throw invalid(
        `The grant_type must be "${DEVICE_GRANT}" or "refresh_token", in a form.`,
        "unsupported_grant_type",
      );
    }
    const opened = this.#openRefreshToken(form.get("refresh_token") ?? "");
    if (!opened) throw invalidToken("this Turnpike did not issue it, or its client secret has changed");
    return opened.secret;
  }

  #openAccessToken(token: string) {
    return settingsOf(this.#context).sealer.open("access token", token.slice(ACCESS_TOKEN_PREFIX.length));
  }

  #openRefreshToken(token: string) {
    return settingsOf(this.#context).sealer.open("refresh token", token.slice(REFRESH_TOKEN_PREFIX.length));
  }

  /** Reads a form, and answers in OAuth's shapes. A client gives its sign-in up on `invalid_grant`, and on nothing else. */
  async #answer(exchange: AdmittedRequest, handle: (form: URLSearchParams) => Promise<object>): Promise<void> {
    const { response } = exchange;
    const form = new URLSearchParams((await readBody(exchange, MAX_FORM_BYTES)).toString());
    try {
      sendJson(response, 200, await handle(form));
    } catch (thrown) {
      const { kind, code, message, retryAfterMs } = forCaller(thrown, this.#context);
      const refuse = (status: number, error: string) =>
        sendJson(response, status, { error, error_description: message });
      if (retryAfterMs) response.setHeader("retry-after", Math.ceil(retryAfterMs / 1000));
      if (kind === "invalid") refuse(400, code);
      else if (kind === "unauthenticated" || kind === "forbidden") refuse(400, "invalid_grant");
      else refuse(HTTP_STATUS[kind], kind === "exhausted" ? "slow_down" : "temporarily_unavailable");
    }
  }
}
