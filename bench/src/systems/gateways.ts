import { httpClient } from "../http-client.ts";
import type { System } from "../system.ts";
import { install, startApp } from "./peer.ts";

const portkey: System = {
  name: "portkey",
  serves: ["gateway"],
  prepare: () => install("portkey"),
  async start(setting) {
    const headers = {
      authorization: "Bearer unused",
      "x-portkey-provider": "openai",
      "x-portkey-custom-host": `${setting.modelOrigin}/v1`,
    };
    return { client: httpClient(setting.rig, { origin: await startApp(setting, "portkey"), headers }) };
  },
};

const floor: System = {
  name: "floor",
  serves: ["gateway"],
  prepare: async () => ({}),
  start: async (setting) => ({ client: httpClient(setting.rig, { origin: await startApp(setting, "floor") }) }),
};

/** Calls the model without a gateway. It is the baseline for the time that a gateway adds to the first token. */
const direct: System = {
  name: "direct",
  serves: ["gateway"],
  prepare: async () => ({}),
  start: async ({ rig, modelOrigin }) => ({ client: httpClient(rig, { origin: modelOrigin }) }),
};

export const gateways = [portkey, floor, direct];
