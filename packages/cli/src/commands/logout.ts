import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { Command } from "commander";
import { usesLocalKey } from "../connection.ts";
import { revoke } from "../oauth-client.ts";
import { type JsonOption, note, print, withJson } from "../output.ts";
import { removeLogin, savedLogin } from "../saved-logins.ts";

export function define(command: Command): Command {
  return withJson(command)
    .argument("[url]", "Turnpike's address (default: TURNPIKE_URL, or that of the last login)")
    .action(logout);
}

async function logout(address: string | undefined, options: JsonOption): Promise<void> {
  const login = savedLogin(address ?? process.env.TURNPIKE_URL);
  if (!login) return print(options, {}, () => "You are not signed in.");
  removeLogin(login);
  await revoke(login).catch((error: unknown) => {
    const message = `The tokens are gone from this machine, but a copy of them would still work. ${describeError(error)}`;
    throw new TurnpikeError("unavailable", "not_revoked", message);
  });
  if (usesLocalKey()) note("Commands now use the admin key of the `turnpike up` on this machine.");
  print(options, { url: login.url }, () => `Signed out of ${login.url}.`);
}
