import { request } from "node:http";
import { connect } from "node:http2";
import { gzipSync } from "node:zlib";
import { SaveDraftRequest } from "@turnpike/contracts/plan_service";
import { SendRequest } from "@turnpike/contracts/session_service";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { KEYS, Stack } from "./src/stack.ts";

const MB = 2 ** 20;
const LONG_TIMEOUT = { timeout: 30_000 };
const OVERLOADED = { status: 429, code: "overloaded", retryAfter: "1" };
const stack = await Stack.start({
  config: {
    plans: { steady: { mode: "fixed", candidates: ["fake/large"] } },
    runtime: { maxRequestsPerReplica: 8, maxBodyMbPerReplica: 128 },
  },
});
const connection = connect(`http://${stack.grpc}`);
afterAll(async () => {
  connection.destroy();
  await stack.stop();
});

/** Sends the headers of a model request. Its body is the test's to send, or to withhold. */
function http(key, headers = {}) {
  const sent = request(`${stack.url}/v1/chat/completions`, {
    method: "POST",
    agent: false,
    headers: { authorization: `Bearer ${key.secret}`, connection: "keep-alive", ...headers },
  });
  sent.on("error", () => {}).flushHeaders();
  onTestFinished(() => void sent.destroy());
  const answer = new Promise((resolve) => sent.on("response", resolve)).then(async (response) => {
    const { error } = JSON.parse((await response.toArray()).join(""));
    return { status: response.statusCode, code: error?.code, retryAfter: response.headers["retry-after"] };
  });
  return { sent, answer };
}

function ask(key, padding = "") {
  const { sent, answer } = http(key);
  sent.end(`{"model": "steady", "messages": [{"role": "user", "content": "hi"}]}${padding}`);
  return answer;
}

/** Opens a gRPC call, and sends the prefix of a message of `bytes`. */
function grpc(key, method, bytes, encoding = "identity") {
  const sent = connection.request({
    ":method": "POST",
    ":path": `/turnpike.v1.${method}`,
    "content-type": "application/grpc",
    "grpc-encoding": encoding,
    authorization: `Bearer ${key.secret}`,
  });
  const prefix = Buffer.from([encoding === "identity" ? 0 : 1, 0, 0, 0, 0]);
  prefix.writeUInt32BE(bytes, 1);
  sent
    .on("error", () => {})
    .resume()
    .write(prefix);
  onTestFinished(() => void sent.destroy());
  const answer = new Promise((resolve) => {
    const read = (headers) => {
      const { "grpc-status": status, "turnpike-code": code, "grpc-retry-pushback-ms": waitMs } = headers;
      if (status) resolve({ status: Number(status), code, waitMs });
    };
    sent.on("response", read).on("trailers", read);
  });
  return { sent, answer };
}

function call(key, method, fields, encoding = "identity") {
  const plain = SendRequest.encode(SendRequest.create(fields)).finish();
  const message = encoding === "gzip" ? gzipSync(plain) : plain;
  const { sent, answer } = grpc(key, method, message.length, encoding);
  sent.end(message);
  return { sent, answer };
}

function holdCalls() {
  const gate = Promise.withResolvers();
  stack.fake.requests.length = 0;
  stack.fake.script = () => gate.promise;
  onTestFinished(() => gate.resolve("done"));
  return { open: () => gate.resolve("done"), count: () => stack.fake.requests.length };
}

test("a burst of gateway requests is shed by admission control, and spares other tenants, a stop and those admitted", async () => {
  const { sessionId } = await stack.say("hi");
  const calls = holdCalls();
  const answers = [];
  const burst = Array.from({ length: 20 }, () => ask(KEYS.admin).then((answer) => answers.push(answer)));
  await expect.poll(() => [calls.count(), answers.length], LONG_TIMEOUT).toEqual([4, 16]);
  expect(answers).toEqual(Array(16).fill(OVERLOADED));
  expect(await grpc(KEYS.admin, "SessionService/Chat", 10).answer).toEqual({
    status: 8,
    code: "overloaded",
    waitMs: "1000",
  });

  const quiet = ask(KEYS.other);
  await expect.poll(calls.count, LONG_TIMEOUT).toBe(5);
  expect((await stack.sessions.stop({ sessionId })).text).toBe("Nothing is running.");
  expect((await fetch(`${stack.url}/readyz`)).status).toBe(200);
  calls.open();
  await Promise.all(burst);
  expect([await quiet, ...answers.slice(16)].map(({ status }) => status)).toEqual(Array(5).fill(200));
});

test("gRPC streams whose callers leave give their slots back", async () => {
  const calls = holdCalls();
  const chats = Array.from({ length: 4 }, () => call(KEYS.admin, "SessionService/Chat", { agent: "main", text: "hi" }));
  await expect.poll(calls.count, LONG_TIMEOUT).toBe(4);
  expect(await ask(KEYS.admin)).toEqual(OVERLOADED);
  for (const { sent } of chats) sent.close(8);
  const statuses = () => Promise.all(Array.from({ length: 4 }, async () => (await ask(KEYS.admin)).status));
  stack.fake.script = () => "done";
  await expect.poll(statuses, LONG_TIMEOUT).toEqual(Array(4).fill(200));
});

test.each([
  ["HTTP", () => http(KEYS.admin, { "content-length": 64 * MB })],
  ["gRPC", () => grpc(KEYS.admin, "SessionService/Send", 64 * MB)],
])(
  "a large body over %s reserves its memory before it is read, and frees it when its caller leaves",
  async (_, open) => {
    stack.fake.script = () => "done";
    const padding = " ".repeat(MB);
    const rivals = [open(), open()];
    const refused = await Promise.race(rivals.map(({ answer }) => answer));
    expect(refused.code).toBe("overloaded");

    // Neither of these says how large it is.
    expect(await ask(KEYS.admin, padding)).toEqual(OVERLOADED);
    const packed = call(KEYS.admin, "SessionService/Send", { agent: "main", text: `hi${padding}` }, "gzip");
    expect((await packed.answer).code).toBe("overloaded");
    expect([(await ask(KEYS.admin)).status, (await ask(KEYS.other, padding)).status]).toEqual([200, 200]);

    for (const { sent } of rivals) sent.destroy();
    await expect.poll(async () => (await ask(KEYS.admin, padding)).status, LONG_TIMEOUT).toBe(200);
  },
);

test("a wrong key and a body past the limit are refused before the body is sent", async () => {
  const stranger = { secret: "guess" };
  expect(await grpc(stranger, "SessionService/Send", 64 * MB).answer).toMatchObject({
    status: 16,
    code: "invalid_api_key",
  });
  expect(await http(stranger, { "content-length": 64 * MB }).answer).toMatchObject({ status: 401 });
  expect(await grpc(KEYS.admin, "SessionService/Send", 64 * MB + 1).answer).toEqual({ status: 8 });
  const tooLarge = http(KEYS.admin, { "content-length": 64 * MB + 1 });
  expect(await tooLarge.answer).toEqual({ status: 413, code: "body_too_large" });
});

test("a gRPC message with too many fields, or nested too deeply, is refused with the cause", async () => {
  const send = (method, message) => {
    const { sent, answer } = grpc(KEYS.admin, method, message.length);
    sent.end(message);
    return answer;
  };
  const emptyMedia = SendRequest.encode(SendRequest.create({ media: [{}] })).finish();
  const many = Buffer.alloc(2_000_001 * emptyMedia.length, emptyMedia);
  expect(await send("SessionService/Send", many)).toEqual({ status: 8, code: "body_too_large" });
  const settings = JSON.parse(`${'{"a":'.repeat(50)}0${"}".repeat(50)}`);
  const deep = SaveDraftRequest.encode(SaveDraftRequest.create({ name: "deep", settings })).finish();
  expect(await send("PlanService/SaveDraft", deep)).toEqual({ status: 3, code: "invalid_request" });
});
