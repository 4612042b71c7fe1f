import type { IncomingMessage } from "node:http";
import { type Config, type Keys, pickLimits } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { bearerOf, OPENER_PREFIX, type SignIn } from "@turnpike/sign-in";
import type { Caller } from "@turnpike/tenancy";
import { digestOf, type KeyRing, limitsFromMessage } from "@turnpike/tenancy";

/**
 * Finds the caller from the `authorization` and `x-api-key` headers. Both are tried, because some clients send a
 * placeholder in one of them. The console's cookies count only if `fromConsole`, the request itself, is given.
 */
export type Authenticate = (
  authorization: string | undefined,
  apiKey: string | undefined,
  isForModels?: boolean,
  fromConsole?: IncomingMessage,
) => Promise<Caller>;

const invalidKey = () => new TurnpikeError("unauthenticated", "invalid_api_key", "The API key is not valid.");

export function authenticator(config: () => Config, ring: KeyRing, signIn: SignIn): Authenticate {
  const indexes = new WeakMap<Keys, Map<string, Caller>>();

  function configured(secret: string): Caller | undefined {
    const { keys } = config();
    let callers = indexes.get(keys);
    if (!callers) {
      callers = new Map(
        Object.entries(keys).map(([key, { secret, tenant, role, ...limits }]) => [
          digestOf(secret),
          { key, tenant, role, limits: pickLimits(limits) },
        ]),
      );
      indexes.set(keys, callers);
    }
    return callers.get(digestOf(secret));
  }

  async function created(secret: string): Promise<Caller | undefined> {
    const key = await ring.find(secret);
    if (!key) return undefined;
    const digest = digestOf(secret);
    const requireValid = () => {
      if (!ring.known(digest)) throw invalidKey();
    };
    const { name, tenant, role, limits, task } = key;
    return { key: name, tenant, role: role as Caller["role"], limits: limitsFromMessage(limits), requireValid, task };
  }

  return async (authorization, apiKey, isForModels = false, fromConsole = undefined) => {
    let bearer = bearerOf(authorization);
    if (fromConsole?.headers.origin && bearer?.startsWith(OPENER_PREFIX))
      bearer = await signIn.keptKey(fromConsole, bearer);
    for (const secret of [bearer, apiKey]) {
      const caller = secret && (configured(secret) ?? (await created(secret)));
      if (!caller) continue;
      if (isForModels || !caller.task) return caller;
      throw new TurnpikeError("forbidden", "task_key", "A task's key is good only for its model calls.");
    }
    for (const token of [bearer, apiKey]) {
      const caller = token && (await signIn.callerOfToken(token));
      if (caller) return caller;
    }
    if (bearer || apiKey) throw invalidKey();
    const person = fromConsole && (await signIn.callerOfCookie(fromConsole));
    if (person) return person;
    throw new TurnpikeError(
      "unauthenticated",
      "missing_api_key",
      'Send an API key as "Authorization: Bearer" or "x-api-key".',
    );
  };
}
