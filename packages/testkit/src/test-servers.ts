import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startNats, startPostgres } from "@turnpike/dev-servers";
import { startNatsContainer, startPostgresContainer } from "./container-servers.ts";
import { freePort } from "./free-port.ts";
import type { TestServer } from "./server-control.ts";

export interface TestPostgres extends TestServer {
  /** Creates an empty database and returns its URL. */
  createDatabase(): Promise<string>;
}

/**
 * Starts NATS for a test. It runs in a container if Docker has the image, unless TURNPIKE_NATS_SERVER names a program
 * to test. Otherwise, it runs as a local process.
 */
export async function startTestNats(): Promise<TestServer> {
  const container = process.env.TURNPIKE_NATS_SERVER ? undefined : await startNatsContainer();
  return container ?? startLocal(startNats);
}

/** Starts Postgres for a test: in a container if Docker has the image, and otherwise as a local process. */
export async function startTestPostgres(): Promise<TestPostgres> {
  const server = (await startPostgresContainer()) ?? (await startLocal(startPostgres));
  return { ...server, createDatabase: () => createDatabase(server.url) };
}

async function startLocal(start: typeof startNats): Promise<TestServer> {
  const options = { dir: await mkdtemp(join(tmpdir(), "turnpike-test-")), port: await freePort() };
  let server = await start(options);
  return {
    url: server.url,
    dir: options.dir,
    halt: () => server.stop(),
    async resume() {
      server = await start(options);
    },
    async stop() {
      await server.stop();
      await rm(options.dir, { recursive: true, force: true });
    },
  };
}

async function createDatabase(serverUrl: string): Promise<string> {
  const { default: postgres } = await import("postgres");
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  const sql = postgres(serverUrl, { max: 1 });
  try {
    await sql`create database ${sql(name)}`;
  } finally {
    await sql.end();
  }
  return new URL(`/${name}`, serverUrl).href;
}
