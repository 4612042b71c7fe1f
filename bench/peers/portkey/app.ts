import { Server } from "node:net";
import { readSettings } from "../settings.ts";

// Portkey listens on every interface and has no setting to change that, so `listen` is patched to use loopback.
const { listen } = Server.prototype;
Server.prototype.listen = function (this: Server) {
  return Reflect.apply(listen, this, [readSettings().port, "127.0.0.1"]);
};

process.argv.push("--headless");
await import(import.meta.resolve("@portkey-ai/gateway/build/start-server.js"));
