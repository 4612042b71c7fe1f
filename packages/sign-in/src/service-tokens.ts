import { pickLimits, type ServiceAccount } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { ServiceContext } from "@turnpike/service-kit";
import { type Caller, digestOf, SERVICE_PREFIX, watchedCaller } from "@turnpike/tenancy";
import { decodeJwt, errors, jwtVerify } from "jose";
import { LRUCache } from "lru-cache";
import { invalidToken, tokenExpired } from "./errors.ts";
import { IssuerKeys } from "./issuer-keys.ts";

/** Only algorithms with a public key, so that nobody can sign a token with what the issuer publishes. */
const ALGORITHMS = ["RS", "PS", "ES"]
  .flatMap((family) => [256, 384, 512].map((bits) => family + bits))
  .concat("EdDSA", "Ed25519");
/** How far the issuer's clock may be ahead. A token's expiry gets no such allowance. */
const CLOCK_TOLERANCE_SECONDS = 30;
/** How long a token's signature is taken as checked. */
const VERIFIED_MS = 60_000;

interface Context extends Pick<ServiceContext, "config"> {
  readonly logger: { warn(fields: object, message: string): void };
}

interface Verified {
  readonly name: string;
  /** The settings that the token was checked against. */
  readonly rules: string;
  readonly expiresMs: number;
}

const sourceOf = ({ issuer, jwksUrl, caFile, tokenFile }: ServiceAccount) =>
  JSON.stringify([issuer, jwksUrl, caFile, tokenFile]);
const rulesOf = (account: ServiceAccount) => JSON.stringify([sourceOf(account), account.subject, account.audience]);

/** Checks the JWTs of the config's service accounts. */
export class ServiceTokens {
  readonly #context: Context;
  readonly #keys = new Map<string, IssuerKeys>();
  readonly #verified = new LRUCache<string, Verified>({ max: 10_000, ttl: VERIFIED_MS });

  constructor(context: Context) {
    this.#context = context;
  }

  async callerOf(token: string): Promise<Caller> {
    const digest = digestOf(token);
    let verified = this.#verified.get(digest);
    if (!verified || !this.#accountOf(verified)) {
      verified = await this.#verify(token).catch(explain);
      this.#verified.set(digest, verified);
    }
    const known = verified;
    return watchedCaller(() => {
      if (known.expiresMs <= Date.now()) throw tokenExpired();
      const account = this.#accountOf(known);
      if (!account) throw invalidToken("its service account has been removed or changed");
      return {
        key: SERVICE_PREFIX + known.name,
        tenant: account.tenant,
        role: account.role,
        limits: pickLimits(account),
      };
    });
  }

  #accountOf({ name, rules }: Verified): ServiceAccount | undefined {
    const account = this.#context.config().serviceAccounts[name];
    return account && rulesOf(account) === rules ? account : undefined;
  }

  /** The unchecked claims only choose among the config's accounts, so a token never says where keys are fetched. */
  async #verify(token: string): Promise<Verified> {
    const { iss, sub } = decodeJwt(token);
    const accounts = Object.entries(this.#context.config().serviceAccounts);
    const found = accounts.find(([, { issuer, subject }]) => issuer === iss && subject === sub);
    if (!found) {
      const [issuer, subject] = [iss, sub].map((claim) => JSON.stringify(claim ?? "").slice(0, 200));
      throw invalidToken(`no service account has the issuer ${issuer} and the subject ${subject}`);
    }
    const [name, account] = found;
    const { issuer, subject, audience } = account;
    const { payload } = await jwtVerify<{ exp: number }>(token, this.#keysOf(account).find, {
      ...{ issuer, subject, audience },
      algorithms: ALGORITHMS,
      requiredClaims: ["exp"],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    });
    return { name, rules: rulesOf(account), expiresMs: payload.exp * 1000 };
  }

  #keysOf(account: ServiceAccount): IssuerKeys {
    const { issuer } = account;
    const warn = (cause: string) => this.#context.logger.warn({ issuer, cause }, "an issuer's keys cannot be fetched");
    const keys = this.#keys.get(sourceOf(account)) ?? new IssuerKeys(account, warn);
    this.#keys.set(sourceOf(account), keys);
    return keys;
  }
}

function explain(error: unknown): never {
  if (error instanceof TurnpikeError) throw error;
  if (error instanceof errors.JWTExpired) throw tokenExpired();
  if (error instanceof errors.JWTClaimValidationFailed && error.claim === "aud") {
    throw invalidToken("it is meant for another audience");
  }
  // jose also throws a TypeError, for a key that is too weak for the token's algorithm.
  throw error instanceof errors.JOSEError || error instanceof TypeError ? invalidToken(error.message) : error;
}
