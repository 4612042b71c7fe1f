import { generateKeyPairSync } from "node:crypto";
import { globSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ConsoleServiceDefinition } from "@turnpike/contracts/console_service";
import { EventServiceDefinition } from "@turnpike/contracts/event_service";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { PersonServiceDefinition } from "@turnpike/contracts/person_service";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { startIdentityProvider } from "@turnpike/testkit/identity-provider";
import { createChannel, createClient, Metadata } from "nice-grpc";
import { afterAll, afterEach, describe, expect, onTestFinished, test } from "vitest";
import { signIn as signInTerminal } from "../packages/cli/src/oauth-client.ts";
import { Sealer } from "../packages/sign-in/src/sealer.ts";
import { startBalancer } from "./src/balancer.ts";
import { chromiumPath, launchBrowser } from "./src/browser.ts";
import { openConsole } from "./src/console-page.ts";
import { turnpike } from "./src/process.ts";
import { KEYS, Stack } from "./src/stack.ts";
import { Visitor } from "./src/visitor.ts";

const PROFILE = "/api/turnpike.v1.ConsoleService/GetProfile";
const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";

const { privateKey: forgersKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const replicas = [];
let connections = 0;
const balancer = await startBalancer(() => replicas[connections++ % replicas.length].url);
const { url } = balancer;
const idp = await startIdentityProvider(url);
const { issuer } = idp.entry;
const groups = [
  { group: "admins", role: "admin" },
  { group: "interns", tenant: "acme", budget: { usd: 10, per: "day", warnAt: 0.5 } },
  { group: "developers", tenant: "acme", requestsPerMinute: 500, plans: ["auto"] },
];
const configWith = (signIn = {}) => ({
  signIn: { ...idp.entry, groups, recheckSeconds: 1, ...signIn },
  serviceAccounts: { ci: { issuer, subject: "pipeline", audience: "turnpike-api", tenant: "acme" } },
  plans: { auto: { mode: "fixed", candidates: ["fake/large"] }, cheap: { mode: "fixed", candidates: ["fake/small"] } },
  gateway: { aliases: { "claude-*": "auto", "claude-haiku-*": "cheap", "ch*": "auto" } },
});
const stack = await Stack.start({ config: configWith(), idle: true });
replicas.push(...(await Promise.all([stack.up(), stack.serve("ingress")])));
const people = stack.client(PersonServiceDefinition);

afterAll(async () => {
  balancer.close();
  await Promise.all([stack.stop(), idp.close()]);
});
afterEach(() => {
  Object.assign(idp, { isDown: false, givesRefreshTokens: true, editIdToken: undefined });
});

async function signedIn(user, inGroups = ["developers"]) {
  idp.users.set(user, inGroups);
  const visitor = new Visitor(url);
  expect(await visitor.signIn(user)).toBeUndefined();
  return visitor;
}

async function oauth(path, form = {}, at = url) {
  const response = await fetch(`${at}/oauth/${path}`, { method: "POST", body: new URLSearchParams(form) });
  return response.json();
}
const poll = ({ device_code }) => oauth("token", { grant_type: DEVICE_GRANT, device_code });
const renew = ({ refresh_token }, at) => oauth("token", { grant_type: "refresh_token", refresh_token }, at);

async function terminalOf(visitor) {
  const started = await oauth("device_authorization");
  expect(await visitor.post("/auth/device", { code: started.user_code, approved: true })).toEqual({});
  return poll(started);
}

/** What each replica makes of a token or of a browser's cookie: the role, or the error's code. */
function rolesOf(credential) {
  const ask = async (replica) => {
    if (credential instanceof Visitor) return credential.post(replica.url + PROFILE).then((one) => one.role ?? one);
    const client = stack.client(ConsoleServiceDefinition, credential, replica.url);
    return client.getProfile({}).then(
      ({ role }) => role,
      ({ code }) => code,
    );
  };
  return Promise.all(replicas.map(ask));
}
const becomes = (credential, value) => expect.poll(() => rolesOf(credential)).toEqual([value, value]);

/** Opens a stream that has nothing to send. `ended` gives the code that it ends with. */
async function quietStream(token) {
  const stream = stack.client(EventServiceDefinition, token).follow({ cursor: "now" });
  await stream.next();
  return { ended: Array.fromAsync(stream).catch(({ code }) => code) };
}

async function reconfigure(signIn) {
  await stack.configure(configWith(signIn));
  onTestFinished(() => stack.configure(configWith()));
}

describe("a person's cookie", () => {
  test("works on every replica, only from the console's origin and under /api/, and not after signing out", async () => {
    const ada = await signedIn("ada", ["developers", "admins"]);
    const profile = { key: expect.stringMatching(/^person:/), displayName: "ada@example.com", tenant: "default" };
    expect(await ada.post(PROFILE)).toMatchObject(profile);
    expect(await rolesOf(ada)).toEqual(["admin", "admin"]);
    for (const origin of [issuer, "null", ""]) expect(await ada.post(PROFILE, {}, origin)).toBe("origin_not_allowed");
    expect((await ada.fetch("/v1/models", { headers: { origin: url } })).status).toBe(401);

    const copy = new Visitor(url);
    for (const [name, value] of ada.cookies) copy.cookies.set(name, value);
    await ada.post("/auth/logout");
    expect(await ada.post(PROFILE)).toBe("missing_api_key");
    await becomes(copy, "signed_out");
  });

  test("is not given to somebody in no mapped group, or for a callback that this browser did not begin", async () => {
    idp.users.set("eve", ["sales"]).set("bob", ["developers"]);
    const eve = new Visitor(url);
    expect(await eve.signIn("eve")).toMatch(/signIn.groups has no rule for your groups: "sales"/);
    expect((await people.list({})).people.map(({ subject }) => subject)).not.toContain("eve");

    const [bob, other] = [new Visitor(url), new Visitor(url)];
    const callback = new URL(await bob.authorize("bob"));
    await eve.fetch(callback.href);
    expect(await eve.refusal()).toMatch(/begun in another browser/);
    // This browser's own state with Bob's code fails PKCE.
    callback.searchParams.set("state", new URL(await other.authorize("eve")).searchParams.get("state"));
    await other.fetch(callback.href);
    expect(await other.refusal()).toMatch(/invalid_grant/);
    for (const visitor of [eve, other]) expect(await visitor.post(PROFILE)).toBe("missing_api_key");
  });

  test.each([
    ["that is only signed again", {}, undefined, /^accepted$/],
    ["that has expired", { exp: 1 }, undefined, /"exp"/],
    ["for another audience", { aud: "other" }, undefined, /"aud"/],
    ["with another nonce", { nonce: "other" }, undefined, /"nonce"/],
    ["that is forged", {}, forgersKey, /signature/],
  ])("depends on the ID token: one %s", async (_, claims, key, outcome) => {
    idp.users.set("bea", ["developers"]);
    idp.editIdToken = (token) =>
      idp.sign({ ...JSON.parse(Buffer.from(token.split(".")[1], "base64url")), ...claims }, key);
    expect((await new Visitor(url).signIn("bea")) ?? "accepted").toMatch(outcome);
  });
});

describe("the device flow", () => {
  test("gives tokens once, only after a cookie approves, and a revocation ends them", async () => {
    const cyd = await signedIn("cyd");
    const [started, refused] = [await oauth("device_authorization"), await oauth("device_authorization")];
    const answer = { code: ` ${started.user_code.toLowerCase()} `, approved: true };
    expect((await poll(started)).error).toBe("authorization_pending");
    expect(await new Visitor(url).post("/auth/device", answer)).toBe("signed_out");
    expect(await cyd.post("/auth/device", answer, issuer)).toBe("origin_not_allowed");
    expect(await cyd.post("/auth/device", { ...answer, code: "BBBB-BBBB" })).toBe("unknown_code");
    await cyd.post("/auth/device", { code: refused.user_code, approved: false });
    expect((await poll(refused)).error).toBe("access_denied");

    expect(await cyd.post("/auth/device", answer)).toEqual({});
    const tokens = await poll(started);
    expect((await poll(started)).error).toBe("invalid_grant");
    expect(await rolesOf(tokens.access_token)).toEqual(["user", "user"]);
    expect(await rolesOf(tokens.refresh_token)).toEqual(["invalid_api_key", "invalid_api_key"]);
    expect(await rolesOf(`tpa_${tokens.refresh_token.slice(4)}`)).toEqual(["invalid_token", "invalid_token"]);
    expect((await renew({ refresh_token: tokens.access_token })).error).toBe("invalid_grant");
    const sealer = new Sealer(idp.entry);
    const opened = sealer.open("access token", tokens.access_token.slice(4));
    const expired = sealer.seal("access token", { ...opened, expiresMs: Date.now() });
    expect(await rolesOf(`tpa_${expired}`)).toEqual(["token_expired", "token_expired"]);

    await oauth("revoke", { token: tokens.refresh_token });
    await becomes(tokens.access_token, "signed_out");
    expect(await rolesOf(cyd)).toEqual(["user", "user"]);
  });

  test("renewals on two replicas at once end nothing, and no token of the provider's is stored in the clear", async () => {
    const tokens = await terminalOf(await signedIn("dan"));
    const before = idp.refreshTokens.length;
    const renewed = [];
    while (idp.refreshTokens.length < before + 3) {
      renewed.push(...(await Promise.all([...replicas, ...replicas].map((replica) => renew(tokens, replica.url)))));
    }
    expect(renewed.filter(({ error }) => error)).toEqual([]);
    expect(await rolesOf(renewed[0].access_token)).toEqual(["user", "user"]);

    const { manager } = (await stack.bus()).nats;
    const stored = [];
    for (const name of ["CONTROL", "KV_PROVIDER_GRANTS", "KV_DEVICE_REQUESTS"]) {
      for (const subject of Object.keys((await manager.streams.info(name, { subjects_filter: ">" })).state.subjects)) {
        stored.push((await manager.streams.getMessage(name, { last_by_subj: subject })).string());
      }
    }
    expect(stored.join()).toContain("dan@example.com");
    const secrets = [...idp.refreshTokens, tokens.refresh_token.slice(4)];
    expect(secrets.filter((secret) => stored.join().includes(secret))).toEqual([]);
  });

  test("a token serves gRPC and Claude's model names, within the group's plans", async () => {
    const { access_token: token } = await terminalOf(await signedIn("fay"));
    const channel = createChannel(stack.grpc);
    onTestFinished(() => channel.close());
    const metadata = new Metadata({ authorization: `Bearer ${token}` });
    expect((await createClient(ConsoleServiceDefinition, channel).getProfile({}, { metadata })).tenant).toBe("acme");

    const modelFor = async (model, key = token) => {
      const body = JSON.stringify({ model, max_tokens: 10, messages: [{ role: "user", content: model }] });
      const response = await fetch(`${url}/v1/messages`, { method: "POST", headers: { "x-api-key": key }, body });
      await response.text();
      return response.ok ? stack.fake.requests.at(-1).model : response.status;
    };
    expect([await modelFor("claude-opus-9"), await modelFor("claude-haiku-9")]).toEqual(["large", 403]);
    for (const name of ["claude-haiku-9", "cheap"]) expect(await modelFor(name, KEYS.admin.secret)).toBe("small");
    expect((await fetch(`${url}/managed/settings`)).status).toBe(404);
  });
});

test("a person's budget keeps what the admin leaves out of the group's, and clearing it says what remains", async () => {
  const intern = await signedIn("ines", ["interns"]);
  const name = "ines@example.com";
  const limit = (...options) => stack.cli(["person", "limit", name, ...options]);
  expect((await limit("--budget-tokens", "5000")).stdout).toContain(
    "$10.00 or 5,000 tokens a day, with a warning at 50%",
  );
  const budgetWith = async (budget) => (await people.setLimits({ name, limits: { budget } })).limits.budget;
  expect(await budgetWith({ usd: 20 })).toEqual({ usd: 20, per: "day", warnAt: 0.5 });
  expect(await budgetWith({ warnAt: 0.9 })).toEqual({ usd: 10, per: "day", warnAt: 0.9 });
  expect((await limit("--clear", "budget")).stderr).toContain("Still limited, by their group: budget.");
  await expect
    .poll(() => intern.post("/api/turnpike.v1.TenantService/GetBudget", { key: name }))
    .toHaveProperty("caller.maxUsd", 10);
});

describe("access ends", () => {
  test("on every credential and open stream when the provider removes somebody", async () => {
    const gus = await signedIn("gus");
    const tokens = await terminalOf(gus);
    const { ended } = await quietStream(tokens.access_token);
    idp.users.delete("gus");
    expect(await ended).toBe("signed_out");
    await becomes(gus, "signed_out");
    await becomes(tokens.access_token, "signed_out");
    expect((await renew(tokens)).error).toBe("invalid_grant");
    expect((await people.list({})).people.find(({ subject }) => subject === "gus").role).toBe("");
  });

  test("on the keys that an admin made, and on the keys that those made, unless they are independent", async () => {
    const ned = await signedIn("ned", ["admins"]);
    const create = (request) => ned.post("/api/turnpike.v1.KeyService/Create", { role: "admin", ...request });
    const [own, service] = [await create({ name: "neds" }), await create({ name: "service", independent: true })];
    const keys = (secret) => stack.client(KeyServiceDefinition, secret);
    const further = await keys(own.secret).create({ name: "further", tenant: "acme" });
    expect((await keys(own.secret).list({ name: "further" })).people).toEqual({ [own.key.person]: "ned@example.com" });
    await ned.post("/auth/logout");
    expect(await rolesOf(further.secret)).toEqual(["user", "user"]);

    const { ended } = await quietStream(own.secret);
    idp.users.delete("ned");
    expect(await ended).toBe("key_suspended");
    await becomes(further.secret, "key_suspended");
    expect(await rolesOf(service.secret)).toEqual(["admin", "admin"]);

    await signedIn("ned", ["admins"]);
    await becomes(own.secret, "admin");
    idp.users.set("ned", ["developers"]);
    await becomes(further.secret, "key_suspended");
    const rotated = await keys(service.secret).rotate({ name: "further", tenant: "acme" });
    expect(await rolesOf(rotated.secret)).toEqual(["user", "user"]);
  });

  test("when somebody is erased, of whom only a block and limits stay", async () => {
    const oda = await signedIn("oda");
    const name = "oda@example.com";
    await people.setLimits({ name, limits: { requestsPerMinute: 7 } });
    const erased = await people.erase({ name });
    expect(erased).toMatchObject({ displayName: erased.name, groups: [], limits: { requestsPerMinute: 7 } });
    await becomes(oda, "signed_out");
    const { streams } = (await stack.bus()).nats.manager;
    const stored = [];
    for (let seq = (await streams.info("CONTROL")).state.last_seq; seq > 0; seq--) {
      stored.push((await streams.getMessage("CONTROL", { seq }))?.string());
    }
    expect(stored.join()).toContain(erased.name);
    expect(stored.join()).not.toContain(name);

    await people.block({ name: erased.name });
    await people.erase({ name: erased.name });
    await expect.poll(() => new Visitor(url).signIn("oda")).toMatch(/has blocked you/);
  });

  test("with the group, and follows the config's rules", async () => {
    const hal = await signedIn("hal");
    idp.users.set("hal", ["sales"]);
    await becomes(hal, "no_group");
    await reconfigure({ groups: [...groups, { group: "sales", role: "viewer" }] });
    await becomes(hal, "viewer");
  });

  test("only after the grace while the provider is down, and comes back with it", async () => {
    const ivy = await signedIn("ivy");
    const tokens = await terminalOf(ivy);
    idp.isDown = true;
    const failure = Promise.any(replicas.map((replica) => replica.printed(/could not be asked/)));
    for (let hasFailed = false; !hasFailed; hasFailed = await Promise.race([failure, false])) {
      expect(await rolesOf(ivy)).toEqual(["user", "user"]);
    }
    await reconfigure({ graceMinutes: 0 });
    await becomes(ivy, "identity_provider_unavailable");
    expect((await renew(tokens)).error).toBe("temporarily_unavailable");
    expect(await rolesOf(KEYS.admin.secret)).toEqual(["admin", "admin"]);

    idp.isDown = false;
    // A new sign-in asks the provider at once, where a request would wait for the pause to end.
    await signedIn("ivy");
    idp.givesRefreshTokens = false;
    const jon = await signedIn("jon");
    await becomes(jon, "signed_out");
    await becomes(tokens.access_token, "user");
  });

  test("when an admin signs somebody out or blocks them, and the admin's limits replace the group's", async () => {
    const kim = await signedIn("kim");
    const name = "KIM@example.com";
    const { stdout } = await stack.cli(["person", "limit", name, "--budget-usd", "0", "--json"]);
    expect(JSON.parse(stdout).limits).toMatchObject({ budget: { usd: 0 }, requestsPerMinute: 500 });
    await expect(people.setLimits({ name, limits: { agents: { names: ["mian"] } } })).rejects.toThrow('mean "main"?');
    const chat = { agent: "main", text: "hi" };
    await expect.poll(() => kim.post("/api/turnpike.v1.SessionService/Send", chat)).toBe("budget_spent");

    await people.signOut({ name });
    await becomes(kim, "signed_out");
    const again = await signedIn("kim");
    const { name: target } = await people.block({ name });
    await becomes(again, "signed_out");
    expect(await new Visitor(url).signIn("kim")).toMatch(/has blocked you/);
    await people.unblock({ name });
    await expect.poll(() => new Visitor(url).signIn("kim")).toBeUndefined();
    const { entries } = await stack.client(KeyServiceDefinition).listAudit({ tenant: "acme" });
    const actions = entries.filter((entry) => entry.target === target).map(({ action }) => action);
    expect(actions).toEqual(["person unblock", "person block", "person sign-out", "person limit"]);
    expect(entries).toContainEqual(
      expect.objectContaining({ action: "login", actor: `acme/${target}`, failure: "person_blocked" }),
    );
  });
});

test("a service's JWT works until it expires, and an expired, forged or misdirected one is refused", async () => {
  const claims = { sub: "pipeline", aud: "turnpike-api" };
  const profile = await stack.client(ConsoleServiceDefinition, await idp.sign(claims)).getProfile({});
  expect(profile).toMatchObject({ key: "service:ci", tenant: "acme", role: "user" });
  const refused = [
    [await idp.sign({ ...claims, exp: Date.now() / 1000 - 1 }), "token_expired"],
    [await idp.sign(claims, forgersKey), "invalid_token"],
    [await idp.sign({ ...claims, aud: "turnpike" }), "invalid_token"],
  ];
  for (const [token, code] of refused) expect(await rolesOf(token)).toEqual([code, code]);
  // On a busy machine the token may expire before the stream is open.
  const opening = quietStream(await idp.sign({ ...claims, exp: Date.now() / 1000 + 1 }));
  expect(await opening.then(({ ended }) => ended).catch(({ code }) => code)).toBe("token_expired");
});

test("a terminal is told of a wrong address, and `doctor` of a wrong client secret", async () => {
  await expect(signInTerminal(issuer, expect.unreachable)).rejects.toThrow("does not answer as Turnpike does");
  await expect(signInTerminal(issuer.replace("http", "https"), expect.unreachable)).rejects.toThrow(
    "does not speak HTTPS",
  );

  const findingFor = async (clientSecret) => {
    const file = join(stack.dir, `${clientSecret}.json5`);
    writeFileSync(file, JSON.stringify({ signIn: { ...idp.entry, groups, clientSecret } }));
    const { stdout } = await turnpike(["doctor", "--json", "--config", file], {}).finished;
    return JSON.parse(stdout).find(({ check }) => check === "sign-in");
  };
  expect(await Promise.all([idp.entry.clientSecret, "not-the-client-secret"].map(findingFor))).toMatchObject([
    { level: "ok" },
    { level: "fault", text: expect.stringContaining("signIn.clientSecret") },
  ]);
});

test.skipIf(!chromiumPath)("in Chromium, `turnpike login` leads through the provider to a confirmation", async () => {
  idp.users.set("lea", ["developers"]);
  const env = { XDG_STATE_HOME: join(stack.dir, "lea") };
  const login = turnpike(["login", url], env);
  const browser = await launchBrowser();
  onTestFinished(() => Promise.all([browser.close(), login.kill()]));
  const [, address, code] = await login.printed(/Open (\S+)\n.* code ([A-Z-]+)/);

  const { page, sees, press, audit } = await openConsole(browser, url, address, "", {}, issuer);
  await audit({ [address]: "Continue with single sign-on" });
  await page.getByRole("link", { name: "Continue with single sign-on" }).click();
  await page.getByLabel("User").fill("lea");
  await press("Log in");
  await sees("lea@example.com");
  expect(await page.getByLabel("The code that your terminal shows").inputValue()).toBe(code);
  await audit({ [address]: "lea@example.com" });
  await press("Approve");
  await sees("You can go back to your terminal");
  expect((await login.finished).stdout).toMatch(/as lea@example.com, with the role user in the tenant "acme"/);
  const own = (await page.context().cookies()).filter(({ name }) => name.startsWith("turnpike"));
  expect(own).toMatchObject([{ httpOnly: true, sameSite: "Strict" }]);

  await page.goto("/");
  await sees("lea@example.com");
  await press("Sign out");
  await page.getByLabel("API key").fill(KEYS.admin.secret);
  await press("Sign in");
  await sees("admin · default");
  expect(JSON.stringify(await page.context().storageState())).not.toContain(KEYS.admin.secret);

  // The terminal's sign-in outlasts the browser's, and renews itself.
  const [file] = globSync(join(env.XDG_STATE_HOME, "turnpike/logins/*"));
  expect(statSync(file).mode & 0o777).toBe(0o600);
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file)), accessToken: "stale", expiresMs: 0 }));
  const [chat, token] = await Promise.all([["chat", "hello"], ["token"]].map((args) => turnpike(args, env).finished));
  expect(chat.stdout, chat.stderr).toContain("echo: hello");
  const { sessions } = await stack.client(SessionServiceDefinition, token.stdout.trim()).list({});
  expect(sessions).toMatchObject([{ ownerDisplayName: "lea@example.com" }]);
  expect(await rolesOf(token.stdout.trim())).toEqual(["user", "user"]);
  expect((await turnpike(["logout"], env).finished).stdout).toBe(`Signed out of ${url}.\n`);
  await becomes(token.stdout.trim(), "signed_out");
});

test("a sign-in outlasts kill -9 of every replica, but not the loss of its grant, as in a restore", async () => {
  const max = await signedIn("max");
  await Promise.all(replicas.map((replica) => replica.kill()));
  replicas.splice(0, 2, await stack.serve("ingress"));
  expect(await rolesOf(max)).toEqual(["user"]);
  await (await stack.bus()).nats.manager.streams.purge("KV_PROVIDER_GRANTS");
  await expect.poll(() => rolesOf(max)).toEqual(["signed_out"]);
});
