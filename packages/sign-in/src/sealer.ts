import { hkdfSync } from "node:crypto";
import type { SignInConfig } from "@turnpike/config";
import { seal, unseal } from "./seal.ts";

/** What each purpose seals. `secret` is the random value that stands for one sign-in. */
interface Sealed {
  cookie: { secret: string };
  "refresh token": { secret: string };
  "access token": { secret: string; expiresMs: number };
  "device code": { userCode: string; expiresMs: number };
  "code flow": { state: string; nonce: string; verifier: string; next: string; expiresMs: number };
  refusal: { message: string };
  "provider's refresh token": { person: string; token: string };
}

/**
 * Seals all that sign-in hands out or stores. Its key comes from the client secret, which every replica has and NATS
 * does not. It also depends on the issuer, so that one provider's tokens are never sent to another.
 */
export class Sealer {
  readonly #key: Uint8Array;

  constructor({ issuer, clientId, clientSecret }: Pick<SignInConfig, "issuer" | "clientId" | "clientSecret">) {
    this.#key = new Uint8Array(hkdfSync("sha256", clientSecret, JSON.stringify([issuer, clientId]), "sign-in", 32));
  }

  seal<Purpose extends keyof Sealed>(purpose: Purpose, value: Sealed[Purpose]): string {
    return seal(this.#key, purpose, value);
  }

  open<Purpose extends keyof Sealed>(purpose: Purpose, sealed: string | undefined): Sealed[Purpose] | undefined {
    return unseal(this.#key, purpose, sealed);
  }
}
