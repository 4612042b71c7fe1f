import { randomInt } from "node:crypto";
import { lazy } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import { DeviceRequest } from "@turnpike/contracts/person";
import { compareAndSet, openEntries } from "@turnpike/nats";
import { invalid, type ServiceContext } from "@turnpike/service-kit";
import { digestOf } from "@turnpike/tenancy";
import { AnonymousLimiter, RateLimiter } from "./rate-limiter.ts";
import { settingsOf } from "./settings.ts";
import type { SignIns } from "./sign-ins.ts";

const LIFE_SECONDS = 600;
const POLL_SECONDS = 2;
/** Consonants, so that a code spells no word and has no letter that looks like a digit. */
const ALPHABET = "BCDFGHJKLMNPQRSTVWXZ";
const CODE_LENGTH = 8;

/** OAuth's device flow (RFC 8628), by which somebody who is signed in to the console signs a terminal in. */
export class DeviceFlow {
  readonly #context: ServiceContext;
  readonly #signIns: SignIns;
  readonly #entries = lazy(() =>
    openEntries(this.#context.bus.nats, "DEVICE_REQUESTS", LIFE_SECONDS * 1000, DeviceRequest),
  );
  /** With the bucket's expiry, this bounds what strangers can have stored. */
  readonly #starts = new AnonymousLimiter();
  readonly #polls = new RateLimiter(60 / POLL_SECONDS);
  readonly #guesses = new RateLimiter(10);

  constructor(context: ServiceContext, signIns: SignIns) {
    this.#context = context;
    this.#signIns = signIns;
  }

  async begin(address: string | undefined): Promise<object> {
    const { config, sealer } = settingsOf(this.#context);
    this.#starts.take(address);
    for (;;) {
      const userCode = Array.from({ length: CODE_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
      const deviceCode = sealer.seal("device code", { userCode, expiresMs: Date.now() + LIFE_SECONDS * 1000 });
      const request = { digest: digestOf(deviceCode), status: "pending", approvedBy: "" };
      const { written } = await compareAndSet(await this.#entry(userCode), (taken) => (taken ? undefined : request));
      if (!written) continue;
      const shown = `${userCode.slice(0, CODE_LENGTH / 2)}-${userCode.slice(CODE_LENGTH / 2)}`;
      return {
        device_code: deviceCode,
        user_code: shown,
        verification_uri: `${config.url}/device`,
        verification_uri_complete: `${config.url}/device?user_code=${shown}`,
        expires_in: LIFE_SECONDS,
        interval: POLL_SECONDS,
      };
    }
  }

  /** Records the answer of a console's sign-in to the code that a terminal shows. */
  async answer(approverDigest: string, typedCode: string, isApproved: boolean): Promise<void> {
    this.#guesses.take((await this.#signIns.callerOf(approverDigest)).key);
    const userCode = typedCode
      .normalize("NFKC")
      .toUpperCase()
      .replace(/[^A-Z\d]/g, "");
    const answer = isApproved ? { status: "approved", approvedBy: approverDigest } : { status: "denied" };
    const ifPending = (request?: DeviceRequest) =>
      request?.status === "pending" ? { ...request, ...answer } : undefined;
    if (userCode.length === CODE_LENGTH && (await compareAndSet(await this.#entry(userCode), ifPending)).written)
      return;
    const message = "No terminal is waiting with this code. A code works once, and for ten minutes.";
    throw new TurnpikeError("not_found", "unknown_code", message);
  }

  /** Returns the secret of the terminal's new sign-in, once. Until then it throws the errors that the RFC names. */
  async poll(deviceCode: string): Promise<string> {
    const opened = settingsOf(this.#context).sealer.open("device code", deviceCode);
    if (!opened) throw invalid("This is not a device code of this Turnpike.", "invalid_grant");
    if (opened.expiresMs <= Date.now()) throw invalid("Nobody confirmed the code in time.", "expired_token");
    this.#polls.take(opened.userCode);
    const digest = digestOf(deviceCode);
    const { written, previous } = await compareAndSet(await this.#entry(opened.userCode), (request) =>
      request?.digest === digest && request.status === "approved" ? { ...request, status: "used" } : undefined,
    );
    if (written) return this.#signIns.startInTerminal(written.approvedBy);
    // A server of a cluster may not have the request yet.
    const status = previous?.status ?? "pending";
    if (status === "pending") throw invalid("Nobody has confirmed the code yet.", "authorization_pending");
    if (status === "denied") throw invalid("The sign-in was refused in the browser.", "access_denied");
    throw invalid("This device code has been used.", "invalid_grant");
  }

  async #entry(userCode: string) {
    return (await this.#entries())(userCode);
  }
}
