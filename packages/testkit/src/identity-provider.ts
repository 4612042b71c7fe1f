import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { exportJWK, generateKeyPair, type JWTPayload, SignJWT } from "jose";
import Provider from "oidc-provider";
import { listenOnLoopback, shutDown } from "./loopback.ts";

const CLIENT = { clientId: "turnpike", clientSecret: "the-client-secret-of-turnpike" };
const HOUR = 3600;
const LOGIN_PAGE = `<!doctype html><html lang="en"><title>Identity provider</title>
<form method="post"><label>User <input name="user"></label><button>Log in</button></form></html>`;

/**
 * The real `oidc-provider` on loopback, with a login page that asks only for a user's name. It rotates refresh tokens,
 * and revokes the whole grant when one is used twice.
 */
export async function startIdentityProvider(turnpikeUrl: string) {
  const server = createServer();
  const issuer = await listenOnLoopback(server);
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  const state = {
    /** Each user's groups. */
    users: new Map<string, string[]>(),
    isDown: false,
    givesRefreshTokens: true,
    /** Changes each ID token on its way out. */
    editIdToken: undefined as ((token: string) => Promise<string>) | undefined,
    /** All that it has issued. */
    refreshTokens: [] as string[],
  };
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: CLIENT.clientId,
        client_secret: CLIENT.clientSecret,
        redirect_uris: [`${turnpikeUrl}/auth/callback`],
        grant_types: ["authorization_code", "refresh_token"],
      },
    ],
    jwks: { keys: [{ ...(await exportJWK(privateKey)), kid: "first" }] },
    cookies: { keys: ["only for tests"] },
    claims: { openid: ["sub"], email: ["email"], profile: ["name"], groups: ["groups"] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: { AccessToken: HOUR, Grant: HOUR, IdToken: HOUR, Interaction: HOUR, RefreshToken: HOUR, Session: HOUR },
    rotateRefreshToken: true,
    issueRefreshToken: (_, __, code) => state.givesRefreshTokens && code.scopes.has("offline_access"),
    findAccount(_, sub) {
      const groups = state.users.get(sub);
      return groups && { accountId: sub, claims: () => ({ sub, name: sub, email: `${sub}@example.com`, groups }) };
    },
  });
  provider.on("refresh_token.saved", ({ jti }) => state.refreshTokens.push(jti));
  provider.use(async (context, next) => {
    await next();
    const answer = context.body as { id_token?: string } | undefined;
    if (answer?.id_token && state.editIdToken) answer.id_token = await state.editIdToken(answer.id_token);
  });

  async function logIn(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method === "GET") return void response.setHeader("content-type", "text/html").end(LOGIN_PAGE);
    const accountId = new URLSearchParams(await text(request)).get("user") ?? "";
    const grant = new provider.Grant({ accountId, clientId: CLIENT.clientId });
    grant.addOIDCScope(String((await provider.interactionDetails(request, response)).params.scope));
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  }
  const serve = provider.callback();
  server.on("request", (request, response) => {
    if (state.isDown) response.writeHead(503).end();
    else void (request.url?.startsWith("/interaction/") ? logIn : serve)(request, response);
  });

  return Object.assign(state, {
    /** For the config's `signIn`. */
    entry: { url: turnpikeUrl, issuer, ...CLIENT },
    /** A JWT under the provider's key, unless another is given. It lasts an hour, unless `claims` says otherwise. */
    sign: (claims: JWTPayload, key = privateKey) =>
      new SignJWT({ iss: issuer, exp: Date.now() / 1000 + HOUR, ...claims })
        .setProtectedHeader({ alg: "RS256", kid: "first" })
        .sign(key),
    close: () => shutDown(server),
  });
}
