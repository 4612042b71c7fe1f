// The reference MCP server over streamable HTTP. Left to itself, it would listen on every interface.
import { Server } from "node:net";

process.stdin.resume().on("close", () => process.exit());

const { listen } = Server.prototype;
Object.assign(Server.prototype, {
  listen(this: Server, port: string, ready: () => void) {
    return listen.call(this, { port: Number(port), host: "127.0.0.1" }, ready);
  },
});
await import(import.meta.resolve("@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js"));
