import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect as connectHttp2 } from "node:http2";
import { connect as connectTcp } from "node:net";
import { connect as connectTls } from "node:tls";
import { parseConfig } from "@turnpike/config";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { ChannelCredentials, createChannel, createClient, Status } from "nice-grpc";
import { afterAll, describe, expect, test } from "vitest";
import { AdmissionControl } from "./admission.ts";
import { startGrpc } from "./grpc.ts";

const TIMEOUTS = { idleMs: 1000, requestMs: 1500, checkEveryMs: 500 };
const PREFACE = Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
const EMPTY_SETTINGS = Buffer.from("000000040000000000", "hex");
/** The headers of a TLS record and of an HTTP/2 HEADERS frame. Each announces 16,000 bytes. */
const [LONG_RECORD, LONG_FRAME] = ["1603013e80", "003e80010400000001"].map((hex) => Buffer.from(hex, "hex"));

const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout - -out -";
const pem = execFileSync("openssl", request.split(" "), { stdio: "pipe" });

/** Writes `first`, and then a byte now and then. It never closes its own side, so only the server can end it. */
function trickle(socket, first) {
  socket.on("error", () => {}).resume();
  socket.write(first);
  const writing = setInterval(() => socket.write(Buffer.of(1)), 50);
  return new Promise((closed) => socket.on("close", closed)).finally(() => clearInterval(writing));
}

/** Writes `first`, and nothing more until the server has ended its side. Writing then shows whether it still reads. */
async function stall(socket, first) {
  socket.on("error", () => {}).resume();
  socket.write(first);
  await new Promise((ended) => socket.on("end", ended).on("close", ended));
  if (!socket.destroyed) await trickle(socket, "");
}

describe.concurrent.each([
  ["without TLS", undefined],
  ["with TLS", { current: () => ({ cert: pem, key: pem }), on() {} }],
])("%s", async (_, certificate) => {
  const { send, watch } = SessionServiceDefinition.methods;
  const definition = { ...SessionServiceDefinition, methods: { send, watch } };
  const finish = Promise.withResolvers();
  async function* slowly() {
    yield watch.responseType.create({ cursor: "first" });
    await finish.promise;
    yield watch.responseType.create({ cursor: "last" });
  }
  const methods = [
    { ...send, key: "send", handle: () => send.responseType.create({ sessionId: "served" }) },
    { ...watch, key: "watch", handle: slowly },
  ];
  const config = parseConfig({});
  const admission = new AdmissionControl(() => config);
  const authenticate = async () => ({ tenant: "default" });
  const serverContext = { services: [{ definition, methods }], authenticate, admission, certificate, count() {} };
  const context = { bus: { nats: {} }, ledger: { budgetsUnder: () => [], warningOf() {} } };
  const server = await startGrpc(context, { host: "127.0.0.1", port: 0 }, serverContext, TIMEOUTS);
  const address = { host: "127.0.0.1", port: server.port, allowHalfOpen: true };
  const trust = { ca: pem, servername: "localhost", ALPNProtocols: ["h2"] };
  const open = () => (certificate ? connectTls({ ...address, ...trust }) : connectTcp(address));
  const channels = [];
  function client() {
    const credentials = certificate && ChannelCredentials.createSsl(pem);
    const options = { "grpc.use_local_subchannel_pool": 1, "grpc.ssl_target_name_override": "localhost" };
    channels.push(createChannel(`127.0.0.1:${server.port}`, credentials, options));
    return createClient(definition, channels.at(-1));
  }
  afterAll(async () => {
    for (const channel of channels) channel.close();
    await server.stop();
  });

  /** Starts a call whose message never arrives, and resolves with its status once the connection is closed. */
  async function callWithoutMessage(path) {
    const socket = open();
    const session = connectHttp2("http://localhost", { createConnection: () => socket }).on("error", () => {});
    const headers = { ":method": "POST", ":path": path, "content-type": "application/grpc", te: "trailers" };
    const call = session.request(headers).on("error", () => {});
    call.write(Buffer.of(0, 0, 0, 0, 100));
    const ended = new Promise((end) => socket.on("end", end).on("close", end));
    const [[response]] = await Promise.all([once(call.resume(), "response"), ended]);
    session.destroy();
    return [Number(response["grpc-status"]), response["turnpike-code"]];
  }

  test("connections that do nothing are closed, while an idle channel and a long stream go on working", async () => {
    const [idle, streaming] = [client(), client()];
    expect(await idle.send({})).toMatchObject({ sessionId: "served" });
    const updates = streaming.watch({})[Symbol.asyncIterator]();
    expect((await updates.next()).value.cursor).toBe("first");

    const greeting = Buffer.concat([PREFACE, EMPTY_SETTINGS]);
    const [statuses] = await Promise.all([
      Promise.all(["/grpc.health.v1.Health/Check", "/turnpike.v1.SessionService/Send"].map(callWithoutMessage)),
      stall(connectTcp(address), ""),
      stall(open(), ""),
      stall(open(), PREFACE),
      stall(open(), greeting),
      trickle(open(), Buffer.concat([greeting, LONG_FRAME])),
      certificate && trickle(connectTcp(address), LONG_RECORD),
    ]);
    expect(statuses).toEqual(Array(2).fill([Status.UNAVAILABLE, "request_timeout"]));

    finish.resolve();
    expect((await updates.next()).value.cursor).toBe("last");
    expect(await idle.send({})).toMatchObject({ sessionId: "served" });
  });
});
