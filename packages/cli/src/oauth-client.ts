// The terminal's side of Turnpike's device flow.
import { describeCause, TurnpikeError } from "@turnpike/contracts/error";
import * as oauth from "openid-client";
import type { Login } from "./saved-logins.ts";

const TIMEOUT_SECONDS = 30;

type Tokens = Pick<Login, "accessToken" | "expiresMs" | "refreshToken">;

/** Starts the flow, has `show` tell the user where to confirm it, and waits until they have. */
export function signIn(url: string, show: (address: string, code: string) => void): Promise<Tokens> {
  return withServer(url, async (server) => {
    const started = await oauth.initiateDeviceAuthorization(server, {});
    show(started.verification_uri_complete ?? started.verification_uri, started.user_code);
    return tokensOf(await oauth.pollDeviceAuthorizationGrant(server, started));
  });
}

export function renew({ url, refreshToken }: Login): Promise<Tokens> {
  return withServer(url, async (server) => tokensOf(await oauth.refreshTokenGrant(server, refreshToken)));
}

export function revoke({ url, refreshToken }: Login): Promise<void> {
  return withServer(url, (server) => oauth.tokenRevocation(server, refreshToken));
}

function tokensOf({ access_token, refresh_token = "", expires_in = 0 }: oauth.TokenEndpointResponse): Tokens {
  return { accessToken: access_token, refreshToken: refresh_token, expiresMs: Date.now() + expires_in * 1000 };
}

async function withServer<Result>(url: string, use: (server: oauth.Configuration) => Promise<Result>): Promise<Result> {
  // `turnpike login` allows plain HTTP only on loopback.
  const execute = url.startsWith("http:") ? [oauth.allowInsecureRequests] : [];
  const options = { algorithm: "oauth2", execute, timeout: TIMEOUT_SECONDS } as const;
  try {
    return await use(await oauth.discovery(new URL(url), "turnpike", undefined, oauth.None(), options));
  } catch (error) {
    throw explain(url, error);
  }
}

function explain(url: string, error: unknown): TurnpikeError {
  const refused = (code: string, message: string) => new TurnpikeError("unauthenticated", code, message);
  if (error instanceof oauth.ResponseBodyError) {
    const message = error.error_description ?? error.error;
    return error.status === 400
      ? refused(error.error, message)
      : new TurnpikeError("unavailable", error.error, message);
  }
  const { code, cause } = error as oauth.ClientError;
  if (cause instanceof Response && cause.status === 404) {
    return refused("no_sign_in", `${url} has no sign-in. Set TURNPIKE_KEY to an API key.`);
  }
  const { issuer } = (cause as { body?: { issuer?: string } } | undefined)?.body ?? {};
  if (issuer) return refused("bad_url", `This Turnpike signs people in at ${issuer}. Use that address.`);
  const why = cause instanceof Response ? `HTTP ${cause.status}` : describeCause(error);
  if (code === "OAUTH_TIMEOUT") return refused("timeout", `The sign-in at ${url} was not finished in time.`);
  if (/wrong version number|packet length too long/.test(why)) {
    return refused("bad_url", `${url} does not speak HTTPS. On loopback, give an address that begins with http://.`);
  }
  if (error instanceof oauth.ClientError && (!(cause instanceof Response) || cause.ok)) {
    return refused("bad_url", `${url} does not answer as Turnpike does. Give the address of its console.`);
  }
  return new TurnpikeError("unavailable", "unreachable", `Cannot sign in at ${url}: ${why}`, { cause: error });
}
