import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseConfig } from "@turnpike/config";
import { listenOnLoopback, shutDown } from "@turnpike/testkit/loopback";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { afterAll, afterEach, beforeEach, expect, test, vi } from "vitest";
import { ServiceTokens } from "./service-tokens.ts";

// Like a Kubernetes API server, this issuer has a certificate authority of its own, and wants a token for its keys.
const dir = mkdtempSync(join(tmpdir(), "turnpike-issuer-"));
const [caFile, keyFile, tokenFile] = ["ca.crt", "key.pem", "token"].map((name) => join(dir, name));
const certificate =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=issuer -addext subjectAltName=IP:127.0.0.1";
execFileSync("openssl", [...certificate.split(" "), "-keyout", keyFile, "-out", caFile], { stdio: "ignore" });
writeFileSync(tokenFile, "own-token\n");

const pairs = { first: await generateKeyPair("ES256"), second: await generateKeyPair("ES256") };
let [published, fetches, isDown] = [[], 0, false];
const server = createServer({ cert: readFileSync(caFile), key: readFileSync(keyFile) }, async (request, response) => {
  if (request.url !== "/jwks") fetches++;
  if (isDown || request.headers.authorization !== "Bearer own-token") return response.writeHead(403).end();
  const keys = await Promise.all(published.map(async (kid) => ({ kid, ...(await exportJWK(pairs[kid].publicKey)) })));
  response.end(JSON.stringify(request.url === "/jwks" ? { keys } : { issuer, jwks_uri: `${issuer}/jwks` }));
});
const issuer = (await listenOnLoopback(server)).replace("http", "https");
const account = { issuer, subject: "system:serviceaccount:shop:web", audience: "turnpike", caFile, tokenFile };
const claims = { iss: issuer, sub: account.subject, aud: ["other", "turnpike"] };

let [config, tokens] = [];
const configure = (more) => (config = parseConfig({ serviceAccounts: more ? { web: { ...account, ...more } } : {} }));
const sign = (more = {}, kid = "first", key = pairs[kid].privateKey) =>
  new SignJWT({ ...claims, exp: Date.now() / 1000 + 86_400, ...more })
    .setProtectedHeader({ alg: "ES256", kid })
    .sign(key);
const check = async (token) =>
  tokens.callerOf(await token).then(
    ({ key }) => key,
    ({ code }) => code,
  );

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["Date", "performance"] });
  [published, fetches, isDown] = [["first"], 0, false];
  configure({});
  tokens = new ServiceTokens({ config: () => config, logger: { warn() {} } });
});
afterEach(() => vi.useRealTimers());
afterAll(async () => {
  await shutDown(server);
  rmSync(dir, { recursive: true });
});

test("only a signed, current token for this audience and subject is accepted", async () => {
  const now = Date.now() / 1000;
  const withSecret = new SignJWT({ ...claims, exp: now + 60 }).setProtectedHeader({ alg: "HS256", kid: "first" });
  const refused = [
    sign({ aud: "other" }),
    sign({ aud: undefined }),
    sign({ sub: "system:serviceaccount:shop:other" }),
    sign({ iss: `${issuer}/other` }),
    sign({ exp: undefined }),
    sign({ nbf: now + 60 }),
    sign({}, "first", pairs.second.privateKey),
    withSecret.sign(Buffer.from(JSON.stringify(await exportJWK(pairs.first.publicKey)))),
    new UnsecuredJWT({ ...claims, exp: now + 60 }).encode(),
    "eyJ.not.json",
  ];
  expect(await Promise.all(refused.map(check))).toEqual(refused.map(() => "invalid_token"));
  expect(await check(sign({ exp: now - 1 }))).toBe("token_expired");
  expect(await check(sign({ nbf: now + 20 }))).toBe("service:web");
});

test.each(["caFile", "tokenFile"])("the keys cannot be fetched without %s", async (field) => {
  configure({ [field]: undefined });
  expect(await check(sign())).toBe("identity_provider_unavailable");
});

test("an unknown key id fetches the keys again, but not more often than every ten seconds, even on failure", async () => {
  await check(sign());
  published = ["first", "second"];
  expect([await check(sign({}, "second")), fetches]).toEqual(["invalid_token", 1]);
  vi.advanceTimersByTime(10_000);
  isDown = true;
  for (const _ of [1, 2])
    expect([await check(sign({}, "second")), fetches]).toEqual(["identity_provider_unavailable", 2]);
  vi.advanceTimersByTime(10_000);
  isDown = false;
  expect([await check(sign({}, "second")), fetches]).toEqual(["service:web", 3]);
});

test("a withdrawn key stops working within minutes, and known keys outlast an outage of up to an hour", async () => {
  await check(sign());
  published = ["second"];
  vi.advanceTimersByTime(240_000);
  expect([await check(sign()), await check(sign({}, "second"))]).toEqual(["invalid_token", "service:web"]);
  isDown = true;
  vi.advanceTimersByTime(3_500_000);
  expect(await check(sign({}, "second"))).toBe("service:web");
  vi.advanceTimersByTime(100_000);
  expect(await check(sign({}, "second"))).toBe("identity_provider_unavailable");
});

test("a signature is checked once, and an edit of the config or the token's expiry still ends its use", async () => {
  const token = await sign({ exp: Date.now() / 1000 + 30 });
  const { requireValid } = await tokens.callerOf(token);
  using verify = vi.spyOn(crypto.subtle, "verify");
  configure({ role: "viewer" });
  expect((await tokens.callerOf(token)).role).toBe("viewer");
  expect(verify).not.toHaveBeenCalled();
  expect(requireValid).toThrow(/access has changed/);
  for (const edit of [{ audience: "new" }, undefined]) {
    configure(edit);
    expect(await check(token)).toBe("invalid_token");
  }
  configure({});
  vi.advanceTimersByTime(30_000);
  expect(requireValid).toThrow(/expired/);
});
