import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import postgres from "postgres";
import { describe, expect, onTestFinished, test } from "vitest";
import { lockDataDir, startNats, startPostgres } from "./index.ts";
import { run } from "./run.ts";

/** Under a parent that only this user may enter, with a name that breaks careless quoting. */
function dataDir() {
  const parent = mkdtempSync(join(tmpdir(), "turnpike-local-"));
  onTestFinished(() => rmSync(parent, { recursive: true }));
  return join(parent, `my "data" isn't $HOME; é`);
}

async function withNats(url, use) {
  const { host, username, password } = new URL(url);
  const connection = await connect({ servers: host, user: username, pass: password });
  return use(connection).finally(() => connection.close());
}

async function withSql(url, use) {
  const sql = postgres(url, { max: 1 });
  return use(sql).finally(() => sql.end());
}

const servers = [
  {
    launch: startNats,
    write: (url) =>
      withNats(url, async (connection) => {
        await (await jetstreamManager(connection)).streams.add({ name: "NOTES", subjects: ["note"] });
        await jetstream(connection).publish("note", "kept");
      }),
    read: (url) =>
      withNats(url, async (connection) => {
        const manager = await jetstreamManager(connection);
        return (await manager.streams.getMessage("NOTES", { seq: 1 })).string();
      }),
  },
  {
    launch: startPostgres,
    write: (url) => withSql(url, (sql) => sql`create table notes as select 'kept' as note`),
    read: (url) => withSql(url, async (sql) => (await sql`select note from notes`)[0].note),
  },
];

async function started(launch, options) {
  const server = await launch(options);
  onTestFinished(server.stop);
  return server;
}

/** Starts a server from another process, which leads its own process group as a terminal's job does. */
async function startedByParent(launch, dir) {
  const script = `
    const local = await import(${JSON.stringify(join(import.meta.dirname, "index.ts"))});
    process.on("SIGINT", () => console.log("interrupted"));
    console.log(JSON.stringify(await local.${launch.name}({ dir: process.argv[1] })));`;
  const parent = spawn(process.execPath, ["-e", script, dir], { detached: true, stdio: ["ignore", "pipe", "inherit"] });
  const lines = createInterface(parent.stdout);
  const ended = once(parent, "exit");
  const kill = () => {
    parent.kill("SIGKILL");
    return ended;
  };
  onTestFinished(kill);
  return { ...JSON.parse((await once(lines, "line"))[0]), parent, lines, kill };
}

const commandOf = (pid) => run("ps", ["-ww", "-o", "command=", "-p", String(pid)]).catch(() => "");
const isRunning = async (pid) => (await commandOf(pid)).includes("turnpike-");

describe.each(servers)("$launch.name", ({ launch, write, read }) => {
  test("keeps its data from one start to the next, and lets in only its own credentials", async () => {
    const dir = dataDir();
    const first = await started(launch, { dir });
    await write(first.url);

    const url = new URL(first.url);
    expect(url.hostname).toBe("127.0.0.1");
    expect(await commandOf(first.pid)).not.toContain(url.password);
    expect([dir, join(dir, ".."), join(dir, "password")].map((path) => statSync(path).mode & 0o777)).toEqual([
      0o700, 0o700, 0o600,
    ]);
    url.password = "wrong";
    await expect(read(url.href)).rejects.toThrow(/authorization violation|password authentication failed/i);
    await expect(launch({ dir })).rejects.toMatchObject({ code: "data_folder_in_use" });

    await first.stop();
    expect(await first.exited).toContain("exit code 0");
    expect(await read((await started(launch, { dir })).url)).toBe("kept");
  });

  test("outlasts Ctrl-C, and stops when its parent is killed", async () => {
    const server = await startedByParent(launch, dataDir());
    process.kill(-server.parent.pid, "SIGINT");
    await once(server.lines, "line");
    await write(server.url);
    expect(await read(server.url)).toBe("kept");

    await server.kill();
    await expect.poll(() => isRunning(server.pid), { timeout: 30_000 }).toBe(false);
  });

  test("ends its own orphan at the next start, but not the server of the folder it was copied from", async () => {
    const dir = dataDir();
    const orphan = await startedByParent(launch, dir);
    await write(orphan.url);
    process.kill(orphan.pid, "SIGSTOP");
    await orphan.kill();

    cpSync(dir, `${dir} copy`, { recursive: true });
    expect(await read((await started(launch, { dir: `${dir} copy` })).url)).toBe("kept");
    expect(await isRunning(orphan.pid)).toBe(true);

    expect(await read((await started(launch, { dir })).url)).toBe("kept");
    expect(await isRunning(orphan.pid)).toBe(false);
  });

  test("reports being killed, and recovers", async () => {
    const dir = dataDir();
    const killed = await started(launch, { dir });
    await write(killed.url);
    process.kill(killed.pid, "SIGKILL");
    expect(await killed.exited).toContain("SIGKILL");
    expect(await read((await started(launch, { dir })).url)).toBe("kept");
  });

  test("says why it could not start", async () => {
    await using taken = createServer().listen(0, "127.0.0.1");
    await once(taken, "listening");
    await expect(launch({ dir: dataDir(), port: taken.address().port })).rejects.toThrow(/address already in use/i);
  });
});

test("NATS syncs every write and takes 8 MB messages", async () => {
  const dir = dataDir();
  const { url } = await started(startNats, { dir });
  expect(await withNats(url, async (connection) => connection.info.max_payload)).toBe(8 * 1024 * 1024);
  expect(readFileSync(join(dir, "nats.conf"), "utf8")).toContain("sync_interval: always");
  expect(statSync(join(dir, "nats.conf")).mode & 0o777).toBe(0o600);
});

test("Postgres starts when its old pid has passed to another server, and names a version that it lacks", async () => {
  const dir = dataDir();
  const bystander = await started(startPostgres, { dir: dataDir() });
  await (await startPostgres({ dir })).stop();
  writeFileSync(join(dir, "data/postmaster.pid"), `${bystander.pid}\n`);
  await (await startPostgres({ dir })).stop();
  expect(await isRunning(bystander.pid)).toBe(true);

  writeFileSync(join(dir, "data/PG_VERSION"), "99\n");
  await expect(startPostgres({ dir })).rejects.toThrow("written by Postgres 99, which is not installed");
});

test("a data folder has one holder at a time, and is free once its holder is killed", async () => {
  const dir = dataDir();
  const holder = await startedByParent(startNats, dir);
  expect(() => lockDataDir(dir)).toThrow(`Turnpike is already running on the data folder ${dir}`);
  await holder.kill();
  lockDataDir(dir).release();
  await started(startNats, { dir });
});

test("a data folder that cannot be made is named", () => {
  expect(() => lockDataDir(join(import.meta.filename, "data"))).toThrow(/Cannot write to the data folder .*ENOTDIR/);
});
