import { hash } from "node:crypto";
import type { Config, Keys } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Caller } from "@turnpike/service";

/** Takes the `authorization` and `x-api-key` headers. Some clients send a placeholder in one of them. */
export type Authenticate = (authorization: string | undefined, apiKey: string | undefined) => Caller;

export function authenticator(config: () => Config): Authenticate {
  // Looking up a digest takes no longer for a guess that is nearly right.
  const digest = (secret: string) => hash("sha256", secret, "base64");
  const indexes = new WeakMap<Keys, Map<string, Caller>>();

  return (authorization, apiKey) => {
    const { keys } = config();
    let callers = indexes.get(keys);
    if (!callers) {
      callers = new Map(
        Object.entries(keys).map(([key, { secret, tenant, role }]) => [digest(secret), { key, tenant, role }]),
      );
      indexes.set(keys, callers);
    }
    const bearer = /^Bearer +(\S.*)$/i.exec(authorization ?? "")?.[1];
    const caller = (bearer && callers.get(digest(bearer))) || (apiKey && callers.get(digest(apiKey)));
    if (caller) return caller;
    if (bearer || apiKey) throw new TurnpikeError("unauthenticated", "invalid_api_key", "The API key is not valid.");
    throw new TurnpikeError(
      "unauthenticated",
      "missing_api_key",
      'Send an API key as "Authorization: Bearer" or "x-api-key".',
    );
  };
}
