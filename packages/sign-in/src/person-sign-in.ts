import type { ServiceContext } from "@turnpike/service-kit";
import { ConsoleFlow } from "./console-flow.ts";
import { DeviceFlow } from "./device-flow.ts";
import { OAuthServer } from "./oauth-server.ts";
import { SignIns } from "./sign-ins.ts";

/** The parts of people's sign-in, which are loaded together when the config first needs one. */
export function openPersonSignIn(context: ServiceContext) {
  const signIns = new SignIns(context);
  const devices = new DeviceFlow(context, signIns);
  return {
    signIns,
    devices,
    browser: new ConsoleFlow(context, signIns),
    oauth: new OAuthServer(context, signIns, devices),
  };
}

export type PersonSignIn = ReturnType<typeof openPersonSignIn>;
