import { TurnpikeError } from "@turnpike/contracts/error";
import { type AdmittedRequest, readJson, sendJson } from "@turnpike/http";
import { invalid } from "@turnpike/service-kit";
import { forgetKey, keepKey } from "./key-cookie.ts";
import type { PersonSignIn } from "./person-sign-in.ts";

/** `people` and `url` are undefined unless the config has `signIn`. */
type Route = (exchange: AdmittedRequest, people: PersonSignIn | undefined, url: string | undefined) => unknown;

function ofPeople(route: (exchange: AdmittedRequest, people: PersonSignIn) => unknown): Route {
  return (exchange, people) => {
    if (people) return route(exchange, people);
    const message = 'This Turnpike takes only API keys, because its config has no "signIn".';
    throw new TurnpikeError("not_found", "no_sign_in", message);
  };
}

/** The routes that need no API key. */
export const ROUTES = new Map<string, Route>([
  [
    "GET /auth/options",
    ({ request, response }, people, url) =>
      sendJson(response, 200, { url, refusal: people?.browser.refusalOf(request) }),
  ],
  ["POST /auth/key", ({ request, response }) => sendJson(response, 200, { opener: keepKey(request, response) })],
  ["POST /auth/logout", signOut],
  ["GET /auth/login", ofPeople((exchange, { browser }) => browser.begin(exchange))],
  ["GET /auth/callback", ofPeople((exchange, { browser }) => browser.finish(exchange))],
  ["POST /auth/device", ofPeople(answerDevice)],
  [
    "GET /.well-known/oauth-authorization-server",
    ofPeople(({ response }, { oauth }) => sendJson(response, 200, oauth.metadata())),
  ],
  ["POST /oauth/device_authorization", ofPeople((exchange, { oauth }) => oauth.authorizeDevice(exchange))],
  ["POST /oauth/token", ofPeople((exchange, { oauth }) => oauth.grant(exchange))],
  ["POST /oauth/revoke", ofPeople((exchange, { oauth }) => oauth.revoke(exchange))],
]);

/** No other site can sign somebody out, because a browser would not send this content type for it. */
async function signOut(exchange: AdmittedRequest, people: PersonSignIn | undefined): Promise<void> {
  if (exchange.request.headers["content-type"] !== "application/json") throw invalid("Send this request as JSON.");
  await people?.browser.signOut(exchange);
  forgetKey(exchange.request, exchange.response);
  sendJson(exchange.response, 200, {});
}

/** Only a cookie may approve a terminal, so that a token cannot be turned into a sign-in that outlives it. */
async function answerDevice(exchange: AdmittedRequest, { browser, devices }: PersonSignIn): Promise<void> {
  const approver = browser.digestOf(exchange.request);
  if (!approver) throw new TurnpikeError("unauthenticated", "signed_out", "Sign in with single sign-on first.");
  const { code, approved } = Object((await readJson(exchange, 10)).json);
  if (typeof code !== "string" || typeof approved !== "boolean") throw invalid('Give "code" and "approved".');
  await devices.answer(approver, code, approved);
  sendJson(exchange.response, 200, {});
}
