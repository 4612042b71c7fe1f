import { AuditEntry } from "@turnpike/contracts/key";
import { ListAuditRequest } from "@turnpike/contracts/key_service";
import { expect, test } from "vitest";
import { auditPage } from "./audit-page.ts";

/** Newest first. Other topics take every second sequence. */
const trail = Array.from({ length: 12_000 }, (_, at) => {
  const actor = at % 1000 === 0 ? "acme/person:1" : "acme/admin";
  const event = AuditEntry.create({
    timeMs: at + 1,
    actor,
    action: "key create",
    target: `k${at}`,
    failure: at % 7 ? "" : "key_exists",
  });
  return { event, sequence: 2 * at + 1 };
}).reverse();

const context = {
  bus: {
    control: { newestUpTo: async (_, upTo, limit) => trail.filter(({ sequence }) => sequence <= upTo).slice(0, limit) },
  },
  callers: {
    displayNames: async (names) => new Map(names.includes("person:1") ? [["person:1", "Ada@acme.example"]] : []),
  },
};
const read = (request) => auditPage(context, "acme", ListAuditRequest.create(request));

test.each([
  [{ limit: 3000 }, () => true],
  [{ actor: " ada@" }, ({ actor }) => actor.includes("person")],
  [{ action: "CREATE", target: "k77", limit: 7 }, ({ target }) => target.startsWith("k77")],
  [
    { failed: true, fromMs: 50, beforeMs: 500, limit: 9 },
    ({ failure, timeMs }) => failure && timeMs >= 50 && timeMs < 500,
  ],
  [{ fromMs: 11_990 }, ({ timeMs }) => timeMs >= 11_990],
  [{ action: "backup" }, () => false],
])("the pages of %j hold each matching entry once, in order", async (request, isWanted) => {
  const entries = [];
  let page = { nextPageToken: "" };
  do {
    page = await read({ ...request, pageToken: page.nextPageToken });
    expect(page.entries.length).toBeLessThanOrEqual(request.limit ?? 100);
    entries.push(...page.entries);
  } while (page.nextPageToken);
  expect(entries).toEqual(trail.map(({ event }) => event).filter(isWanted));
});

test("a page names only its own people, and a made-up token is refused", async () => {
  expect([(await read({ actor: "ada" })).people, (await read({ actor: "admin" })).people]).toEqual([
    { "person:1": "Ada@acme.example" },
    {},
  ]);
  await expect(read({ pageToken: "-1" })).rejects.toThrow("page token");
});
