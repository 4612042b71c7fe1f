import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { GenericContainer } from "testcontainers";
import { freePort } from "./free-port.ts";
import type { TestServer } from "./server-control.ts";

/** The same images that docker-compose.yml uses. */
const NATS_IMAGE = "nats:2.15-alpine";
const POSTGRES_IMAGE = "postgres:17-alpine";

export async function startNatsContainer(): Promise<TestServer | undefined> {
  if (!(await isAtHand(NATS_IMAGE))) return undefined;
  const { GenericContainer, Wait } = await import("testcontainers");
  const password = randomUUID();
  const config = resolve(import.meta.dirname, "../../../infra/nats.conf");
  const container = new GenericContainer(NATS_IMAGE)
    .withCopyFilesToContainer([{ source: config, target: "/turnpike.conf" }])
    .withCommand(["--config", "/turnpike.conf"])
    .withEnvironment({ QUOTED_PASSWORD: `"${password}"` })
    .withWaitStrategy(Wait.forSuccessfulCommand("wget -q -O /dev/null http://127.0.0.1:8222/healthz"));
  return start(container, 4222, (address) => `nats://turnpike:${password}@${address}`);
}

export async function startPostgresContainer(): Promise<TestServer | undefined> {
  if (!(await isAtHand(POSTGRES_IMAGE))) return undefined;
  const { GenericContainer, Wait } = await import("testcontainers");
  const password = randomUUID();
  const container = new GenericContainer(POSTGRES_IMAGE)
    .withEnvironment({ POSTGRES_USER: "turnpike", POSTGRES_PASSWORD: password })
    .withCommand(["-c", "max_connections=200"])
    // Check over TCP, because the image first runs a temporary server that listens only on its Unix socket.
    .withWaitStrategy(Wait.forSuccessfulCommand("pg_isready --host 127.0.0.1"));
  return start(container, 5432, (address) => `postgres://turnpike:${password}@${address}/postgres`);
}

/** Whether Docker already has the image. Tests never pull one: run `docker compose pull nats postgres` to opt in. */
async function isAtHand(image: string): Promise<boolean> {
  // testcontainers is slow to load, so first check cheaply whether there may be a container engine.
  const sockets = ["/var/run/docker.sock", join(homedir(), ".docker/run/docker.sock")];
  if (!process.env.DOCKER_HOST && !sockets.some((socket) => existsSync(socket))) return false;
  const { getContainerRuntimeClient, ImageName } = await import("testcontainers");
  const engine = await getContainerRuntimeClient().catch(() => undefined);
  return engine ? engine.image.exists(ImageName.fromString(image)) : false;
}

async function start(container: GenericContainer, port: number, url: (address: string) => string): Promise<TestServer> {
  const { getContainerRuntimeClient } = await import("testcontainers");
  const engine = await getContainerRuntimeClient();
  // Fix the host port, because Docker would choose a different one each time the container starts.
  const hostPort = await freePort();
  const started = await container.withExposedPorts({ container: port, host: hostPort }).start();
  return {
    url: url(`${started.getHost()}:${hostPort}`),
    // `started.stop` works only once, so `halt` asks the engine directly and leaves that call for the final removal.
    halt: () => engine.container.stop(engine.container.getById(started.getId()), { timeout: 10_000 }),
    resume: () => started.restart(),
    async stop() {
      await started.stop();
    },
  };
}
