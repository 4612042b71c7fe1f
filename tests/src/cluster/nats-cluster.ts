import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { connect, createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { natsBinary } from "@turnpike/dev-servers";
import { freePort, type TestServer } from "@turnpike/testkit";

interface ClusterOptions {
  /** With one, it is a single server that can be killed in the same way. */
  readonly size?: 1 | 3;
  /** The words that go before each server's command. */
  readonly launcher?: readonly string[];
}

interface Ports {
  readonly client: number;
  readonly route: number;
  readonly monitor: number;
}

/** Three NATS servers on loopback that sync every write. Their routes run through proxies, so they can be cut. */
export class NatsCluster implements TestServer {
  readonly url: string;
  readonly nodes: readonly number[];
  readonly #dir: string;
  readonly #ports: readonly Ports[];
  readonly #launcher: readonly string[];
  readonly #processes = new Map<number, ChildProcess>();
  readonly #proxies: Server[] = [];
  readonly #links = new Map<Socket, readonly number[]>();
  #isolated: number | undefined;

  private constructor(dir: string, ports: readonly Ports[], launcher: readonly string[]) {
    this.#launcher = launcher;
    this.#dir = dir;
    this.#ports = ports;
    this.nodes = [...ports.keys()];
    this.url = ports.map(({ client }) => `nats://127.0.0.1:${client}`).join(",");
  }

  static async start({ size = 3, launcher = [] }: ClusterOptions = {}): Promise<NatsCluster> {
    const ports = Array.from({ length: size }, async () => ({
      client: await freePort(),
      route: await freePort(),
      monitor: await freePort(),
    }));
    const cluster = new NatsCluster(
      await mkdtemp(join(tmpdir(), "turnpike-cluster-")),
      await Promise.all(ports),
      launcher,
    );
    for (const node of cluster.nodes) await cluster.#configure(node);
    await cluster.resume();
    return cluster;
  }

  async kill(node: number): Promise<void> {
    const server = this.#processes.get(node);
    this.#processes.delete(node);
    if (server?.kill("SIGKILL")) await once(server, "exit");
  }

  /** Cuts a node off from the other two, while its clients still reach it. */
  isolate(node: number): void {
    this.#isolated = node;
    for (const [socket, ends] of this.#links) if (ends.includes(node)) socket.destroy();
  }

  async halt(): Promise<void> {
    await Promise.all(this.nodes.map((node) => this.kill(node)));
  }

  /** Starts the nodes that are down, mends the routes, and waits until every node is current. */
  async resume(): Promise<void> {
    this.#isolated = undefined;
    const binary = await natsBinary();
    for (const node of this.nodes.filter((node) => !this.#processes.has(node))) {
      const [program = binary, ...args] = [...this.#launcher, binary, "-c", `${node}.conf`];
      this.#processes.set(node, spawn(program, args, { cwd: this.#dir, stdio: "ignore" }));
    }
    const isHealthy = (port: number) =>
      fetch(`http://127.0.0.1:${port}/healthz`).then(
        ({ ok }) => ok,
        () => false,
      );
    for (const { monitor } of this.#ports) while (!(await isHealthy(monitor))) await sleep(100);
  }

  async stop(): Promise<void> {
    await this.halt();
    for (const proxy of this.#proxies) proxy.close();
    await rm(this.#dir, { recursive: true, force: true });
  }

  async #configure(node: number): Promise<void> {
    const { client, route, monitor } = this.#ports[node] as Ports;
    const routes = await Promise.all(
      this.nodes.filter((other) => other !== node).map((other) => this.#proxy(node, other)),
    );
    // Servers tell each other their address and would connect around the proxies, so they give one that is unused.
    const cluster = `cluster { name: chaos, listen: "127.0.0.1:${route}", advertise: "127.0.0.1:${await freePort()}", routes: ${JSON.stringify(routes)} }`;
    const config = `server_name: "${node}"
listen: "127.0.0.1:${client}"
http: "127.0.0.1:${monitor}"
log_file: "${node}.log"
jetstream { store_dir: "${node}", sync_interval: always }
${routes.length > 0 ? cluster : ""}
`;
    await writeFile(join(this.#dir, `${node}.conf`), config);
  }

  async #proxy(from: number, to: number): Promise<string> {
    const port = await freePort();
    const proxy = createServer({ noDelay: true }, (incoming) => {
      if (this.#isolated === from || this.#isolated === to) return void incoming.destroy();
      const outgoing = connect({ port: this.#ports[to]?.route ?? 0, host: "127.0.0.1", noDelay: true });
      this.#links.set(incoming, [from, to]);
      for (const [one, other] of [
        [incoming, outgoing],
        [outgoing, incoming],
      ] as const) {
        one
          .on("error", () => {})
          .on("close", () => other.destroy())
          .pipe(other);
      }
      incoming.on("close", () => this.#links.delete(incoming));
    });
    this.#proxies.push(proxy);
    await once(proxy.listen(port, "127.0.0.1"), "listening");
    return `nats://127.0.0.1:${port}`;
  }
}
