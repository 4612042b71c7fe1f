import { httpClient } from "../http-client.ts";
import type { System } from "../system.ts";
import { install, startApp } from "./peer.ts";
import { serverVersion, startServer } from "./servers.ts";

/** The peers that are a library in one app, with their state in Postgres. */
export const postgresPeers = ["dbos", "langgraph"].map(
  (name): System => ({
    name,
    serves: ["turns"],
    prepare: async () => ({ ...(await install(name)), ...(await serverVersion("Postgres")) }),
    async start(setting) {
      const { url } = await startServer(setting.rig, "Postgres");
      return { client: httpClient(setting.rig, { origin: await startApp(setting, name, { databaseUrl: url }) }) };
    },
  }),
);
