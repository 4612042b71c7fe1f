import type { SignInConfig } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { ServiceContext } from "@turnpike/service-kit";
import { Provider } from "./provider.ts";
import { Sealer } from "./sealer.ts";

/** The sign-in config in force, and what is made from it. */
export interface Settings {
  readonly config: SignInConfig;
  readonly sealer: Sealer;
  readonly provider: Provider;
}

const made = new WeakMap<SignInConfig, Settings>();

export function settingsOf(context: ServiceContext): Settings {
  const config = context.config().signIn;
  if (!config) throw new TurnpikeError("unauthenticated", "signed_out", "Sign-in has been turned off.");
  let settings = made.get(config);
  if (!settings) {
    settings = { config, sealer: new Sealer(config), provider: new Provider(config) };
    made.set(config, settings);
  }
  return settings;
}
