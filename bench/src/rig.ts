import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, closeSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { V8_FLAGS } from "@turnpike/service-kit";
import { slowDisk } from "@turnpike/tests/slow-disk";
import { request } from "undici";
import { cpuMsByName, descendants } from "./processes.ts";

const startTimeoutMs = 120_000;
const stopTimeoutMs = 15_000;

export const loopback = (port: number) => `http://127.0.0.1:${port}`;

/** The folder, ports and processes of one measurement. Disposing of it stops and removes them all. */
export class Rig extends AsyncDisposableStack {
  readonly dir = mkdtempSync(join(tmpdir(), "turnpike-bench-"));
  /** The words that go before each command that the measurement starts. */
  readonly launcher: readonly string[];
  readonly #children = new Map<string, ChildProcess>();
  readonly #ports = new Set<number>();
  readonly #signal: AbortSignal | undefined;

  constructor(signal?: AbortSignal, syncMs = 0) {
    super();
    this.launcher = syncMs > 0 ? slowDisk(syncMs) : [];
    this.#signal = signal;
    // Under root, Postgres runs as another user, who must be able to reach its data.
    chmodSync(this.dir, 0o711);
    this.defer(() => rmSync(this.dir, { recursive: true, force: true }));
  }

  async freePort(): Promise<number> {
    await using server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    if (this.#ports.has(port)) return await this.freePort();
    this.#ports.add(port);
    return port;
  }

  /** Starts a process with a bare environment, so that no provider key, database URL or tracing setting reaches it. */
  spawn(name: string, command: string, args: string[], env: Record<string, string> = {}): void {
    const { HOME, XDG_CACHE_HOME, TURNPIKE_NATS_SERVER } = process.env;
    const PATH = dirname(process.execPath) + delimiter + process.env.PATH;
    const log = openSync(this.#logOf(name), "w");
    const [program = command, ...words] = [...this.launcher, command, ...args];
    const child = spawn(program, words, {
      cwd: this.dir,
      env: { PATH, HOME, XDG_CACHE_HOME, TURNPIKE_NATS_SERVER, NODE_ENV: "production", DO_NOT_TRACK: "1", ...env },
      stdio: ["ignore", log, log],
    });
    closeSync(log);
    child.on("error", (error) => console.error(`${name}: ${error.message}`));
    this.#children.set(name, child);
    this.defer(() => stop(child));
  }

  /** Starts a TypeScript program, with V8 tuned as Turnpike's is. It gets its settings as JSON in its first argument. */
  node(name: string, file: string, settings: object, env?: Record<string, string>): void {
    this.spawn(name, process.execPath, [...V8_FLAGS, file, JSON.stringify(settings)], env);
  }

  /** Waits until `url` answers 200. */
  async ready(url: string): Promise<void> {
    const deadline = performance.now() + startTimeoutMs;
    while (performance.now() < deadline) {
      for (const [name, child] of this.#children) {
        if (hasEnded(child)) throw new Error(`${name} ended with ${child.signalCode ?? child.exitCode}.`);
      }
      const response = await request(url, { reset: true, headersTimeout: 5000 }).catch(() => undefined);
      await response?.body.dump();
      if (response?.statusCode === 200) return;
      await sleep(100, undefined, { signal: this.#signal });
    }
    throw new Error(`${url} was not ready after ${startTimeoutMs / 1000} s.`);
  }

  cpuMs(): Record<string, number> {
    return cpuMsByName(new Map([...this.#children].map(([name, { pid = 0 }]) => [pid, name])));
  }

  /** The end of each process's output, to explain a failure. */
  lastOutput(): string {
    const tail = (name: string) => readFileSync(this.#logOf(name), "utf8").slice(-2000).trim();
    return [...this.#children.keys()].map((name) => tail(name) && `--- ${name}\n${tail(name)}\n`).join("");
  }

  #logOf(name: string): string {
    return join(this.dir, `${name}.log`);
  }
}

const hasEnded = (child: ChildProcess) => child.exitCode !== null || child.signalCode !== null;

/**
 * Asks a process to stop, and then kills any of its processes that remain, as they would disturb later measurements.
 */
async function stop(child: ChildProcess): Promise<void> {
  const { pid } = child;
  if (pid === undefined || hasEnded(child)) return;
  const children = descendants(pid);
  const overdue = setTimeout(() => child.kill("SIGKILL"), stopTimeoutMs);
  child.kill("SIGTERM");
  await once(child, "exit");
  clearTimeout(overdue);
  for (const { pid } of children) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // The process has already ended with its parent.
    }
  }
}
