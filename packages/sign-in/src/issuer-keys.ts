import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { get as getPlain, type IncomingMessage } from "node:http";
import { get as getSecure } from "node:https";
import { isPrivateChannel, type ServiceAccount } from "@turnpike/config";
import { describeCause } from "@turnpike/contracts/error";
import { createLocalJWKSet, errors, type JSONWebKeySet, type JWTVerifyGetKey } from "jose";
import { providerUnavailable } from "./errors.ts";

/** Keys of this age are fetched again, in the background. */
const REFRESH_MS = 120_000;
/** Keys of this age are not used until a fetch has been tried, so a key that the issuer has withdrawn stops working. */
const STALE_MS = 240_000;
/** Keys of this age are not used at all, even while the issuer cannot be reached. */
const MAX_AGE_MS = 3_600_000;
/** The least time between two fetches, however many tokens name an unknown key. */
const COOLDOWN_MS = 10_000;
const TIMEOUT_MS = 5000;
const MAX_DOCUMENT_LENGTH = 2 ** 20;

export type KeySource = Pick<ServiceAccount, "issuer" | "jwksUrl" | "caFile" | "tokenFile">;

/** An issuer's signing keys. Unlike jose's remote key set, it limits failed fetches too, and outlasts an outage. */
export class IssuerKeys {
  readonly #source: KeySource;
  readonly #onFailure: (cause: string) => void;
  #keys: JWTVerifyGetKey | undefined;
  #fetchedMs = -Infinity;
  #triedMs = -Infinity;
  #hasFailed = false;
  #fetching: Promise<void> | undefined;

  constructor(source: KeySource, onFailure: (cause: string) => void) {
    this.#source = source;
    this.#onFailure = onFailure;
  }

  readonly find: JWTVerifyGetKey = async (header, token) => {
    const ageMs = performance.now() - this.#fetchedMs;
    const fetching = ageMs >= REFRESH_MS && this.#refresh();
    if (ageMs >= (this.#hasFailed ? MAX_AGE_MS : STALE_MS)) await fetching;
    try {
      return await this.#current()(header, token);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
      await this.#refresh();
      if (this.#hasFailed) throw this.#unavailable();
      return this.#current()(header, token);
    }
  };

  #current(): JWTVerifyGetKey {
    if (this.#keys && performance.now() - this.#fetchedMs < MAX_AGE_MS) return this.#keys;
    throw this.#unavailable();
  }

  #unavailable(): Error {
    return providerUnavailable("The keys of the token's issuer cannot be fetched. Turnpike's log says why.");
  }

  #refresh(): Promise<void> | undefined {
    if (this.#fetching || performance.now() - this.#triedMs < COOLDOWN_MS) return this.#fetching;
    this.#triedMs = performance.now();
    this.#fetching = this.#fetch()
      .catch((error: unknown) => {
        this.#hasFailed = true;
        this.#onFailure(describeCause(error));
      })
      .finally(() => (this.#fetching = undefined));
    return this.#fetching;
  }

  async #fetch(): Promise<void> {
    const address = this.#source.jwksUrl ?? (await this.#discover());
    this.#keys = createLocalJWKSet(await this.#get<JSONWebKeySet>(address));
    this.#fetchedMs = performance.now();
    this.#hasFailed = false;
  }

  async #discover(): Promise<string> {
    const { issuer } = this.#source;
    const address = `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
    const found = await this.#get<{ issuer?: string; jwks_uri?: string }>(address);
    if (found.issuer !== issuer) throw new Error(`${address} is of another issuer, ${found.issuer}.`);
    const url = URL.parse(found.jwks_uri ?? "");
    if (!url || !isPrivateChannel(url)) throw new Error(`${address} has no jwks_uri with https.`);
    return url.href;
  }

  /** The files are read each time, because Kubernetes replaces them. A redirect is not followed. */
  async #get<Document>(address: string): Promise<Document> {
    const { caFile, tokenFile } = this.#source;
    const [ca, token] = await Promise.all([caFile, tokenFile].map((file) => file && readFile(file, "utf8")));
    const headers = token ? { authorization: `Bearer ${token.trim()}` } : {};
    const url = new URL(address);
    const options = { ca, headers, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const request = (url.protocol === "https:" ? getSecure : getPlain)(url, options);
    // An error after the response has begun is reported by the response's stream.
    const [response] = (await once(
      request.on("error", () => {}),
      "response",
    )) as [IncomingMessage];
    let text = "";
    for await (const chunk of response.setEncoding("utf8")) {
      text += chunk;
      if (text.length > MAX_DOCUMENT_LENGTH) throw new Error(`${address} answers with more than 1 MB.`);
    }
    if (response.statusCode !== 200) throw new Error(`${address} answers with HTTP ${response.statusCode}.`);
    return JSON.parse(text);
  }
}
