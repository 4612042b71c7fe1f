import { join } from "node:path";
import { expect, test } from "vitest";
import { drive } from "./driver.ts";
import { httpClient } from "./http-client.ts";
import { parseOptions } from "./options.ts";
import { loopback, Rig } from "./rig.ts";
import { workloadsOf } from "./workloads.ts";

const { signal } = new AbortController();

/** Drives the scripted model itself for one session, through a system that `tamper` may make faulty. */
async function driveModel(name, tamper = (client) => client) {
  const workload = workloadsOf(parseOptions(["--sessions=1", "--turns=3"])).find((each) => each.name === name);
  await using rig = new Rig();
  const port = await rig.freePort();
  rig.node("model", join(import.meta.dirname, "model.ts"), { port, script: workload.script });
  await rig.ready(loopback(port));
  return await drive(tamper(httpClient(rig, { origin: loopback(port) })), workload, 0, signal);
}

test("a faithful gateway passes, with a timing for each request", async () => {
  const { latencyMs, firstTokenMs } = await driveModel("gateway-200k");
  expect([latencyMs.length, firstTokenMs.length]).toStrictEqual([3, 3]);
});

test("a system that forgets the history fails", async () => {
  await expect(driveModel("paced")).rejects.toThrow(/turn 2: expected 400 bytes starting "saw 3\+0.*"saw 1\+0/);
});

test("a system that does not run the tool fails", async () => {
  await expect(driveModel("tool")).rejects.toThrow(/turn 1: expected 400 bytes starting "saw 1\+1.*got 0 bytes/);
});

test("a gateway that reorders the history fails", async () => {
  const reorder = (client) => (session, preamble) =>
    client(session, { ...preamble, messages: preamble.messages.toReversed() });
  await expect(driveModel("gateway-200k", reorder)).rejects.toThrow("Wrong reply in turn 1");
});

test("a gateway that loses a chunk fails", async () => {
  const lose = (client) => (session, preamble) => (turn) => {
    let events = 0;
    return client(session, preamble)({ ...turn, onText: (text) => ++events === 10 || turn.onText(text) });
  };
  await expect(driveModel("gateway-1k", lose)).rejects.toThrow(/expected 400 bytes.*got 380 bytes/);
});

test("an error raised while reading a stream fails the run instead of the harness", async () => {
  const onText = () => expect.unreachable("unreadable");
  const choke = (client) => (session, preamble) => (turn) => client(session, preamble)({ ...turn, onText });
  await expect(driveModel("gateway-1k", choke)).rejects.toThrow("unreadable");
});
