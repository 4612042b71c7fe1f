import { jetstreamManager } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { freePort, startTestNats, startTestPostgres } from "./index.ts";

test("a halted NATS refuses connections, and resumes on its URL with its data", async () => {
  const nats = await startTestNats();
  onTestFinished(nats.stop);
  const { host, username, password } = new URL(nats.url);
  const streams = async () => {
    const connection = await connect({ servers: host, user: username, pass: password, reconnect: false });
    onTestFinished(() => connection.close());
    return (await jetstreamManager(connection)).streams;
  };
  await (await streams()).add({ name: "KEPT" });
  await nats.halt();
  await expect(streams()).rejects.toThrow(/refused/i);
  await nats.resume();
  expect(await (await streams()).names().next()).toEqual(["KEPT"]);
});

test("a halted Postgres refuses connections, and resumes on its URL with its separate databases", async () => {
  const server = await startTestPostgres();
  onTestFinished(server.stop);
  const query = (url, text) => {
    const sql = postgres(url, { max: 1 });
    return sql.unsafe(text).finally(() => sql.end());
  };
  const [one, other] = await Promise.all([server.createDatabase(), server.createDatabase()]);
  await query(one, "create table kept as select 1 as n");
  await server.halt();
  await expect(query(one, "select 1")).rejects.toThrow("ECONNREFUSED");
  await server.resume();
  expect(await query(one, "select n from kept")).toEqual([{ n: 1 }]);
  await expect(query(other, "select n from kept")).rejects.toThrow("does not exist");
});

test("freePort gives no port twice, although nothing listens on them", async () => {
  // Enough that a random choice would repeat itself nine times in ten.
  const ports = await Promise.all(Array.from({ length: 300 }, freePort));
  expect(new Set(ports).size).toBe(300);
});
