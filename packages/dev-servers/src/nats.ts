import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { natsBinary } from "./programs/nats.ts";
import { type LocalServer, type ServerOptions, startServer } from "./server.ts";

/** Runs nats-server with JetStream on loopback, syncing every write. Downloads the program first if it is missing. */
export function startNats(options: ServerOptions): Promise<LocalServer> {
  return startServer(options, async ({ dir, name, password }) => {
    const config = `max_payload: 8MB
authorization { user: turnpike, password: "${password}", timeout: 10 }
jetstream { store_dir: ".", sync_interval: always }
`;
    writeFileSync(join(dir, "nats.conf"), config, { mode: 0o600 });
    return {
      command: await natsBinary(),
      args: (port) => [`--name=${name}`, "--config=nats.conf", "--addr=127.0.0.1", `--port=${port}`],
      // Without GOMEMLIMIT, the server's block cache grows to gigabytes when old sessions are read. GOGC lets it
      // collect garbage less often below that limit, since its heap is otherwise small.
      options: { cwd: dir, env: { GOGC: "300", GOMEMLIMIT: process.env.GOMEMLIMIT ?? "512MiB" } },
      readyLine: "Server is ready",
      url: (port) => `nats://turnpike:${password}@127.0.0.1:${port}`,
    };
  });
}
