import { TurnpikeError } from "@turnpike/contracts/error";
import { savedLogin, saveLogin } from "./saved-logins.ts";

/** A token is renewed once it has less than this left, so that whatever is given it has time to finish. */
const MIN_LIFE_MS = 30 * 60_000;

/** The access token of the login for an address, or of the newest login. It is renewed first if it ends soon. */
export async function accessToken(url: string | undefined): Promise<string> {
  const login = savedLogin(url);
  if (!login) throw new TurnpikeError("unauthenticated", "signed_out", "You are not signed in.");
  if (login.expiresMs - Date.now() > MIN_LIFE_MS) return login.accessToken;
  try {
    const renewed = { ...login, ...(await (await import("./oauth-client.ts")).renew(login)) };
    // Another terminal may have signed out, or in again, meanwhile.
    if (savedLogin(login.url)?.refreshToken === login.refreshToken) saveLogin(renewed);
    return renewed.accessToken;
  } catch (error) {
    if (!(error instanceof TurnpikeError)) throw error;
    if (error.code !== "invalid_grant" && login.expiresMs > Date.now()) return login.accessToken;
    if (error.code !== "invalid_grant") throw error;
    throw new TurnpikeError("unauthenticated", "signed_out", error.message);
  }
}
