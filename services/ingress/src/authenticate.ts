import type { IncomingMessage } from "node:http";
import { type Config, type Keys, pickLimits } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { ApiKey } from "@turnpike/contracts/key";
import { bearerOf, OPENER_PREFIX, type SignIn } from "@turnpike/sign-in";
import { type Caller, digestOf, type KeyRing, limitsFromMessage, watchedCaller } from "@turnpike/tenancy";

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

function refuseKey(): never {
  throw new TurnpikeError("unauthenticated", "invalid_api_key", "The API key is not valid.");
}

function callerOf({ name, tenant, role, limits, task, person }: ApiKey): Caller {
  return { key: name, tenant, role: role as Caller["role"], limits: limitsFromMessage(limits), task, person };
}

export function authenticator(config: () => Config, ring: KeyRing, signIn: SignIn): Authenticate {
  const indexes = new WeakMap<Keys, Map<string, Caller>>();
  /** Each key of the config is wrapped once, and not on every request. */
  const watched = new WeakMap<Caller, Caller>();

  function inConfig(digest: string): Caller | undefined {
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
    return callers.get(digest);
  }

  function configured(secret: string): Caller | undefined {
    const digest = digestOf(secret);
    const caller = inConfig(digest);
    if (!caller) return undefined;
    if (!watched.has(caller)) {
      watched.set(
        caller,
        watchedCaller(() => inConfig(digest) ?? refuseKey()),
      );
    }
    return watched.get(caller);
  }

  async function created(secret: string): Promise<Caller | undefined> {
    const found = await ring.find(secret);
    if (!found) return undefined;
    const digest = digestOf(secret);
    const requireAdmin = found.person ? await signIn.adminCheck(found.person, found.tenant) : undefined;
    const caller = callerOf(found);
    return watchedCaller(() => {
      const key = ring.known(digest) ?? refuseKey();
      requireAdmin?.();
      return key === found ? caller : callerOf(key);
    });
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
    if (bearer || apiKey) refuseKey();
    const person = fromConsole && (await signIn.callerOfCookie(fromConsole));
    if (person) return person;
    throw new TurnpikeError(
      "unauthenticated",
      "missing_api_key",
      'Send an API key as "Authorization: Bearer" or "x-api-key".',
    );
  };
}
