import {
  closeSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { accountFor, handOver, type OsAccount, pathViaDescriptor } from "./account.ts";
import { findPostgres, type Postgres } from "./programs/postgres.ts";
import { run } from "./run.ts";
import { type LocalServer, type ServerFolder, type ServerOptions, startServer } from "./server.ts";

const SETTINGS = {
  listen_addresses: "127.0.0.1",
  unix_socket_directories: "",
  shared_buffers: "32MB",
  max_connections: 200,
  jit: "off",
  // Logging a failed statement's text and details would put users' messages in the server log.
  log_min_error_statement: "panic",
  log_error_verbosity: "terse",
  log_checkpoints: "off",
  // A recycled segment of the write-ahead log would keep erased text.
  wal_recycle: "off",
};

/** Runs Postgres on loopback, creating its cluster on the first start. Downloads the programs if they are missing. */
export function startPostgres(options: ServerOptions): Promise<LocalServer> {
  return startServer(options, async (folder) => {
    const data = join(folder.dir, "data");
    const major = existsSync(data) ? Number(readFileSync(join(data, "PG_VERSION"), "utf8")) : undefined;
    const postgres = await findPostgres(major, data);
    const account = accountFor(folder.dir);
    if (major === undefined) await createCluster(postgres, folder, account);
    await handOver(data, account);
    // No server is running on this folder, but Postgres would refuse to start if another process now had the old pid.
    rmSync(join(data, "postmaster.pid"), { force: true });

    const { fd, path } = pathViaDescriptor(data, account);
    const settings = Object.entries({ cluster_name: folder.name, ...SETTINGS });
    return {
      command: join(postgres.bin, "postgres"),
      args: (port) => ["-D", path, `--port=${port}`, ...settings.map(([key, value]) => `--${key}=${value}`)],
      options: { ...account, cwd: "/", env: postgres.env },
      inherit: [fd],
      readyLine: "ready to accept connections",
      url: (port) => `postgres://turnpike:${folder.password}@127.0.0.1:${port}/postgres`,
    };
  });
}

/** Creates the cluster in a temporary folder and renames it, so that a killed start leaves no partial cluster. */
async function createCluster(postgres: Postgres, { dir, password }: ServerFolder, account?: OsAccount): Promise<void> {
  for (const entry of readdirSync(dir).filter((name) => name.startsWith("initdb-"))) {
    rmSync(join(dir, entry), { recursive: true, force: true, maxRetries: 10 });
  }
  const scratch = mkdtempSync(join(dir, "initdb-"));
  writeFileSync(join(scratch, "password"), password, { mode: 0o600 });
  await handOver(scratch, account);
  const { fd, path } = pathViaDescriptor(scratch, account);
  try {
    const login = ["--username=turnpike", `--pwfile=${path}/password`, "--auth=scram-sha-256"];
    await run(join(postgres.bin, "initdb"), [`--pgdata=${path}/data`, ...login, "--encoding=UTF8", "--locale=C"], {
      ...account,
      cwd: "/",
      // Setting TZ stops initdb from searching for the system's time zone.
      env: { ...postgres.env, TZ: "GMT" },
      stdio: ["ignore", "pipe", "pipe", fd],
    });
    renameSync(join(scratch, "data"), join(dir, "data"));
  } finally {
    closeSync(fd);
    rmSync(scratch, { recursive: true });
  }
}
