import { type SpawnOptions, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { basename, join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { retry } from "@turnpike/concurrency";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { lockDataDir } from "./lock.ts";
import { STOP_GRACE_MS, serverName, stopOrphans } from "./orphans.ts";

export interface ServerOptions {
  /** A folder for this server alone, created if missing. */
  dir: string;
  /** The port to listen on. By default, a free one is chosen. */
  port?: number;
}

export interface LocalServer {
  /** The server's URL, including the credentials. */
  url: string;
  pid: number;
  /** Resolves when the server exits for any reason, with its exit status and the last lines of its log. */
  exited: Promise<string>;
  /** Shuts the server down and waits for it. Safe to call twice. */
  stop(): Promise<void>;
}

/** How to launch one kind of server: the details that differ between NATS and Postgres. */
export interface Launch {
  command: string;
  args(port: number): string[];
  options: SpawnOptions;
  /** Open files that the server inherits, from descriptor 3 on. */
  inherit?: number[];
  readyLine: string;
  url(port: number): string;
}

export interface ServerFolder {
  dir: string;
  /** The server's name. It must appear on the command line, so that a later start can find a leftover server. */
  name: string;
  password: string;
}

const PORT_TRIES = 5;

/** Locks the folder, stops any server that a killed run left there, starts a server and waits until it is ready. */
export async function startServer(
  options: ServerOptions,
  prepare: (folder: ServerFolder) => Promise<Launch>,
): Promise<LocalServer> {
  const dir = resolve(options.dir);
  const lock = lockDataDir(dir);
  let launch: Launch | undefined;
  try {
    const name = serverName(dir);
    await stopOrphans(name);
    const prepared = await prepare({ dir, name, password: passwordOf(dir) });
    launch = prepared;
    const start = async () => {
      const server = await spawnServer(prepared, options.port ?? (await unusedPort()), join(dir, "server.log"));
      if (typeof server === "string") throw new TurnpikeError("unavailable", "server_did_not_start", server);
      return server;
    };
    // Another program can take a free port before the server binds it.
    const lostPort = (error: unknown) => !options.port && /address already in use/i.test(describeError(error));
    const server = await retry(start, { maxAttempts: PORT_TRIES, shouldRetry: lostPort });
    void server.exited.then(lock.release);
    return server;
  } catch (error) {
    lock.release();
    throw error;
  } finally {
    launch?.inherit?.forEach(closeSync);
  }
}

/** Returns the server once it is ready. If it exits before that, returns a description of how it ended. */
async function spawnServer(launch: Launch, port: number, logFile: string): Promise<LocalServer | string> {
  const log = openSync(logFile, "w", 0o600);
  // Detached, so that Ctrl-C at a terminal reaches only Turnpike, which needs its servers while it drains.
  const child = spawn(launch.command, launch.args(port), {
    ...launch.options,
    detached: true,
    stdio: ["ignore", log, log, ...(launch.inherit ?? [])],
  });
  closeSync(log);
  await once(child, "spawn");
  const pid = child.pid as number;
  const watchdog = stopWithThisProcess(pid);
  const readLog = () => (existsSync(logFile) ? readFileSync(logFile, "utf8") : "");
  const exited = once(child, "exit").then(([code, signal]) => {
    watchdog.kill();
    const lastLines = readLog().trimEnd().split("\n").slice(-8).join("\n");
    return `${basename(launch.command)} ended (${signal ?? `exit code ${code}`}). From ${logFile}:\n${lastLines}`;
  });

  // There is no timeout, because recovering a large store can take arbitrarily long.
  while (!readLog().includes(launch.readyLine)) {
    if (child.exitCode !== null || child.signalCode !== null) return exited;
    await delay(5);
  }
  const stop = async () => {
    child.kill("SIGINT");
    const overdue = setTimeout(() => child.kill("SIGKILL"), STOP_GRACE_MS);
    await exited;
    clearTimeout(overdue);
  };
  return { url: launch.url(port), pid, exited, stop };
}

/**
 * Starts a watchdog shell that stops the server when this process ends. The shell waits on a pipe from this process,
 * which closes even on kill -9.
 */
function stopWithThisProcess(pid: number) {
  return spawn("/bin/sh", ["-c", `read _; kill -INT ${pid}`], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
}

function passwordOf(dir: string): string {
  const file = join(dir, "password");
  const stored = existsSync(file) && readFileSync(file, "utf8").trim();
  if (stored) return stored;
  const password = randomBytes(24).toString("hex");
  writeFileSync(file, password, { mode: 0o600, flush: true });
  return password;
}

async function unusedPort(): Promise<number> {
  await using probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  return (probe.address() as AddressInfo).port;
}
