import { isInForce } from "@turnpike/concurrency";
import type { SignInConfig } from "@turnpike/config";
import type { ProviderGrant } from "@turnpike/contracts/person";

/** Long enough for discovery, a refresh and a call of userinfo to time out. */
export const CLAIM_MS = 20_000;
/** How long the provider is left alone, for one person, after it could not be asked. */
export const PAUSE_MS = 10_000;

export interface GrantStatus {
  /** The provider should be asked now. That starts at half of `recheckSeconds`, so that a busy person never waits. */
  readonly isDue: boolean;
  /** A request may go ahead without waiting for the provider. */
  readonly isGood: boolean;
  /** The last confirmation is recent enough for a provider that cannot be asked. */
  readonly isInGrace: boolean;
  readonly isClaimed: boolean;
}

export function statusOf(
  { sealedRefreshToken, confirmedMs, claimedUntilMs, pausedUntilMs, refused }: ProviderGrant,
  { recheckSeconds, graceMinutes }: Pick<SignInConfig, "recheckSeconds" | "graceMinutes">,
  nowMs: number,
): GrantStatus {
  const isWithin = (ms: number) => isInForce(confirmedMs + ms, ms, nowMs);
  const recheckMs = recheckSeconds * 1000;
  const isInGrace = isWithin(Math.max(recheckMs, graceMinutes * 60_000));
  // Without a refresh token, the end of the grace is the end of the sign-in, which no pause puts off.
  const isPaused = isInForce(pausedUntilMs, PAUSE_MS, nowMs) && (isInGrace || sealedRefreshToken !== "");
  return {
    isDue: !isWithin(recheckMs / 2) && !isPaused && !refused,
    isGood: isWithin(recheckMs) || (pausedUntilMs > 0 && isInGrace),
    isInGrace,
    isClaimed: isInForce(claimedUntilMs, CLAIM_MS, nowMs),
  };
}
