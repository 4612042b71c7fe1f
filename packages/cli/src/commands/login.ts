import { createClient } from "@turnpike/client";
import { isPrivateChannel } from "@turnpike/config";
import { ConsoleServiceDefinition } from "@turnpike/contracts/console_service";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Command } from "commander";
import { defaultUrl } from "../connection.ts";
import { revoke, signIn } from "../oauth-client.ts";
import { type JsonOption, note, print, withJson } from "../output.ts";
import { savedLogin, saveLogin } from "../saved-logins.ts";

export function define(command: Command): Command {
  return withJson(command)
    .argument("[url]", "Turnpike's address (default: the one that other commands use)")
    .action(login);
}

async function login(address: string | undefined, options: JsonOption): Promise<void> {
  const url = originOf(address ?? defaultUrl());
  const tokens = await signIn(url, (page, code) =>
    note(`Open ${page}\nand check that it shows the code ${code}. Waiting for up to ten minutes.`),
  );
  const earlier = savedLogin(url);
  saveLogin({ url, ...tokens, startedMs: Date.now() });
  if (earlier) await revoke(earlier).catch(() => note("The earlier sign-in of this machine could not be ended."));
  const profile = await createClient(ConsoleServiceDefinition, { url, key: tokens.accessToken }).getProfile({});
  const { key: name, displayName, tenant, role } = profile;
  if (process.env.TURNPIKE_KEY) note("TURNPIKE_KEY is set, so commands use that key until you unset it.");
  const text = `Signed in to ${url} as ${displayName}, with the role ${role} in the tenant "${tenant}".`;
  print(options, { url, name, displayName, tenant, role }, () => text);
}

function originOf(address: string | undefined): string {
  if (!address) throw new TurnpikeError("invalid", "bad_url", "Give Turnpike's address: turnpike login https://…");
  const url = URL.parse(address.includes("://") ? address : `https://${address}`);
  if (url && isPrivateChannel(url)) return url.origin;
  throw new TurnpikeError("invalid", "bad_url", `Signing in needs an https address, except on loopback: ${address}`);
}
