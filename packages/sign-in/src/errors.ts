import { TurnpikeError } from "@turnpike/contracts/error";

export const invalidToken = (why: string) =>
  new TurnpikeError("unauthenticated", "invalid_token", `The token is not valid: ${why}.`);

export const tokenExpired = () => new TurnpikeError("unauthenticated", "token_expired", "The token has expired.");

export const signedOut = () =>
  new TurnpikeError("unauthenticated", "signed_out", "Your sign-in has ended. Sign in again.");

export const keySuspended = () =>
  new TurnpikeError(
    "forbidden",
    "key_suspended",
    "This key depends on the person who made it, who is no longer confirmed as an admin. " +
      "It works again once they sign in as one, or another admin can rotate it.",
  );

export const providerUnavailable = (message: string, cause?: unknown) =>
  new TurnpikeError("unavailable", "identity_provider_unavailable", message, { cause });
