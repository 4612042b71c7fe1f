// The console keeps an API key in a cookie, where no script can read it. A cookie also goes to the host's other ports,
// so the key is encrypted, and the page keeps the opener in its local storage and sends it as its bearer token. Neither
// half is of any use alone, and no other origin can send the opener.
import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { TurnpikeError } from "@turnpike/contracts/error";
import { header } from "@turnpike/http";
import { invalid } from "@turnpike/service-kit";
import { Cookie } from "./cookies.ts";
import { bearerOf, OPENER_PREFIX } from "./credentials.ts";
import { seal, unseal } from "./seal.ts";

/** The longest that browsers keep a cookie. */
const LIFE_MS = 400 * 86_400_000;
/** A longer key would not fit the 4 KB of a cookie. */
const MAX_KEY_BYTES = 2800;

const cookieOf = (request: IncomingMessage) => new Cookie(header(request, "origin"), "key");

/** Puts the request's bearer token in the cookie, whether it is valid or not, and returns the opener. */
export function keepKey(request: IncomingMessage, response: ServerResponse): string {
  const key = bearerOf(header(request, "authorization"));
  if (!key || Buffer.byteLength(key) > MAX_KEY_BYTES) throw invalid(`Give a key of up to ${MAX_KEY_BYTES} bytes.`);
  const opener = randomBytes(32);
  cookieOf(request).set(response, seal(opener, "key", key), LIFE_MS);
  return OPENER_PREFIX + opener.toString("base64url");
}

export function keptKey(request: IncomingMessage, opener: string): string {
  const bytes = Buffer.from(opener.slice(OPENER_PREFIX.length), "base64url");
  const key = unseal<string>(bytes, "key", cookieOf(request).read(request));
  if (key) return key;
  const message = "This browser has not kept the key. Allow cookies for this address, and sign in again.";
  throw new TurnpikeError("unauthenticated", "signed_out", message);
}

export function forgetKey(request: IncomingMessage, response: ServerResponse): void {
  cookieOf(request).clear(response);
}
