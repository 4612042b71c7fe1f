import { TurnpikeError } from "@turnpike/contracts/error";

export const invalidToken = (why: string) =>
  new TurnpikeError("unauthenticated", "invalid_token", `The token is not valid: ${why}.`);

export const tokenExpired = () => new TurnpikeError("unauthenticated", "token_expired", "The token has expired.");

export const signedOut = () =>
  new TurnpikeError("unauthenticated", "signed_out", "Your sign-in has ended. Sign in again.");

/** Ends an open stream. Its kind makes a client open the stream again, with the access that it has now. */
export const accessChanged = () =>
  new TurnpikeError("unavailable", "access_changed", "The caller's access has changed. Open the stream again.");

export const providerUnavailable = (message: string, cause?: unknown) =>
  new TurnpikeError("unavailable", "identity_provider_unavailable", message, { cause });
