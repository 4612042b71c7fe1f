import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { type LocalServer, startNats, startPostgres } from "@turnpike/dev-servers";
import { Rig } from "../rig.ts";

const starters = { NATS: startNats, Postgres: startPostgres };

/** Starts an empty server of the kind that `turnpike up` runs, which syncs every write. */
export async function startServer(rig: Rig, name: keyof typeof starters): Promise<LocalServer> {
  return rig.adopt(await starters[name]({ dir: join(rig.dir, name) }), (server) => server.stop());
}

/** Starts a server once, which downloads its program if necessary, and asks that same program for its version. */
export async function serverVersion(name: keyof typeof starters): Promise<Record<string, string>> {
  await using rig = new Rig();
  const { pid } = await startServer(rig, name);
  const banner = execFileSync(`/proc/${pid}/exe`, ["--version"], { encoding: "utf8" });
  return { [name]: /\d+(\.\d+)+/.exec(banner)?.[0] ?? banner };
}
