import { randomBytes } from "node:crypto";
import { parseConfig } from "@turnpike/config";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { identityOf } from "./claims.ts";
import { ownPage } from "./console-flow.ts";
import { Cookie } from "./cookies.ts";
import { statusOf } from "./grant-status.ts";
import { AnonymousLimiter, clientAddress } from "./rate-limiter.ts";
import { seal, unseal } from "./seal.ts";
import { Sealer } from "./sealer.ts";

const SEEDED = { seed: 19, numRuns: 300 };

test("a sealed value opens only whole, with its key and for its purpose", () => {
  const key = randomBytes(32);
  const property = fc.property(fc.string({ unit: "binary" }), fc.nat(), (value, at) => {
    const sealed = seal(key, "one", value);
    const changed = Buffer.from(sealed, "base64url");
    const cut = changed.subarray(0, at % changed.length).toString("base64url");
    changed[at % changed.length] ^= 1;
    expect(unseal(key, "one", sealed)).toBe(value);
    for (const text of [cut, changed.toString("base64url"), value]) expect(unseal(key, "one", text)).toBeUndefined();
    expect([unseal(key, "other", sealed), unseal(randomBytes(32), "one", sealed)]).toEqual([undefined, undefined]);
  });
  fc.assert(property, SEEDED);
});

test("nothing that was sealed for one provider or client opens for another", () => {
  const client = { issuer: "https://a.example", clientId: "id", clientSecret: "secret" };
  const sealed = new Sealer(client).seal("cookie", { secret: "x" });
  expect(new Sealer({ ...client }).open("cookie", sealed)).toEqual({ secret: "x" });
  for (const field in client) expect(new Sealer({ ...client, [field]: "b" }).open("cookie", sealed)).toBeUndefined();
});

test.each([
  ["https://turnpike.example", "__Host-turnpike_person=v; Max-Age=1; Path=/; HttpOnly; Secure; SameSite=Strict"],
  ["http://127.0.0.1:7400", "turnpike7400_person=v; Max-Age=1; Path=/; HttpOnly; SameSite=Strict"],
])("the cookie of %s", (origin, expected) => {
  const appendHeader = vi.fn();
  new Cookie(origin, "person").set({ appendHeader }, "v", 1000);
  expect(appendHeader.mock.calls).toEqual([["set-cookie", expected]]);
});

test("a sign-in returns only to a page of the console", () => {
  const origin = "https://turnpike.example";
  expect(ownPage(origin, "/device?user_code=A#key=theirs")).toBe(`${origin}/device?user_code=A`);
  expect(ownPage(origin, "/auth/login")).toBe(`${origin}/`);
  const piece = fc.constantFrom("/", "\\", ".", "@", ":", "\t", "%2f", "blob:", "https:", "evil.example", origin);
  const property = fc.property(fc.array(piece), (pieces) => ownPage(origin, pieces.join("")).startsWith(`${origin}/`));
  fc.assert(property, SEEDED);
});

test.each([
  ["groups", { groups: ["b", "a", "a", 7, {}] }, ["7", "a", "b"]],
  ["hd", { hd: "example.com" }, ["example.com"]],
  ["realm_access.roles", { realm_access: { roles: ["a"] } }, ["a"]],
  ["https://example.com/groups", { "https://example.com/groups": ["a"] }, ["a"]],
  ["email", { email: "a@example.com", email_verified: true }, ["a@example.com"]],
  ["email", { email: "a@example.com" }, /not verified/],
  ["groups", { _claim_names: { groups: "src1" } }, /too many/],
  ["constructor.name", {}, /sent no claim/],
  ["groups", { groups: Array.from({ length: 1001 }, (_, at) => `g${at}`) }, ["g999"]],
])("the groups in the claim %s: case %#", (groupsClaim, claims, expected) => {
  const { groups, whyNoGroups } = identityOf({ sub: "s", ...claims }, { groupsClaim, groups: [{ group: "g999" }] });
  if (Array.isArray(expected)) expect([groups, whyNoGroups]).toEqual([expected, undefined]);
  else expect([groups, whyNoGroups]).toEqual([[], expect.stringMatching(expected)]);
});

test.each([
  ["fresh", 89, {}, ["isGood", "isInGrace"]],
  ["checked in the background", 91, {}, ["isDue", "isGood", "isInGrace"]],
  ["waits for the provider", 181, {}, ["isDue", "isInGrace"]],
  ["waits for another replica", 181, { claimedUntilMs: 5000 }, ["isDue", "isInGrace", "isClaimed"]],
  ["takes over a claim from a clock that was ahead", 181, { claimedUntilMs: 3_600_000 }, ["isDue", "isInGrace"]],
  ["does not wait for a provider that is down", 899, { pausedUntilMs: 5000 }, ["isGood", "isInGrace"]],
  ["is refused after the grace", 901, { pausedUntilMs: 5000 }, []],
  ["ends after the grace without a token", 901, { pausedUntilMs: 5000, sealedRefreshToken: "" }, ["isDue"]],
  ["is not checked again once refused", 901, { refused: true, sealedRefreshToken: "" }, []],
  ["is not trusted if confirmed in the future", -3600, {}, ["isDue"]],
])("a grant %s", (_, ageSeconds, fields, expected) => {
  const grant = { sealedRefreshToken: "t", confirmedMs: -ageSeconds * 1000, claimedUntilMs: 0, pausedUntilMs: 0 };
  const status = statusOf({ ...grant, ...fields }, { recheckSeconds: 180, graceMinutes: 15 }, 0);
  expect(Object.keys(status).filter((name) => status[name])).toEqual(expected);
});

test("one address cannot use up the attempts of all, and all together are bounded", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const limiter = new AnonymousLimiter();
  const allowed = (addresses) =>
    addresses.filter((address) => {
      try {
        limiter.take(address);
        return true;
      } catch (error) {
        expect(error).toMatchObject({ code: "rate_limited", retryAfterMs: expect.any(Number) });
        return false;
      }
    }).length;
  expect(allowed(Array(2000).fill("one"))).toBe(120);
  expect(allowed(Array.from({ length: 2000 }, (_, at) => `other ${at}`))).toBe(1080);
});

test.each([
  ["203.0.113.1", "198.51.100.1", "203.0.113.1"],
  ["10.0.0.1", undefined, "10.0.0.1"],
  ["::ffff:10.0.0.1", "198.51.100.1, 203.0.113.1, 10.0.0.2", "203.0.113.1"],
  ["127.0.0.1", "192.168.1.7", "192.168.1.7"],
  ["10.0.0.1", "no address", "10.0.0.1"],
])("by default, a connection from %s that forwards for %s counts as %s", (remoteAddress, forwarded, expected) => {
  const provider = { issuer: "https://a.example", clientId: "id", clientSecret: "sixteen letters!" };
  const { signIn } = parseConfig({ signIn: { ...provider, url: "https://b.example", groups: [{ group: "g" }] } });
  const request = { socket: { remoteAddress }, headers: { "x-forwarded-for": forwarded } };
  expect(clientAddress(request, signIn.trustedProxies)).toBe(expected);
  expect(clientAddress(request, [])).toBe(remoteAddress);
});
