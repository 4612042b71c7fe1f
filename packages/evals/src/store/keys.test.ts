import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { EvalCase, EvalResult } from "@turnpike/contracts/eval";
import { Role } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import { connectNats, shred } from "@turnpike/nats";
import { startTestNats } from "@turnpike/testkit";
import { afterAll, expect, test } from "vitest";
import { eraseCases } from "./erase.ts";
import { Records } from "./records.ts";
import { Runs } from "./runs.ts";
import { Sets } from "./sets.ts";
import { subjectOf } from "./subjects.ts";

const server = await startTestNats();
const nats = await connectNats({ url: server.url, streamReplicas: 1 });
afterAll(() => nats.connection.close().then(server.stop));
const records = await Records.open(nats);
const tenant = "acme";
const [sets, runs] = [new Sets(records, tenant), new Runs(records, tenant)];

const caseOf = (sessionId: string, text: string) =>
  EvalCase.create({ sessionId, name: text, nodes: [{ message: { role: Role.USER, parts: [textPart(text)] } }] });
const namesIn = (set: string) => Array.fromAsync(sets.cases({ set }), ({ value }) => value.name);

async function isOnDisk(content: string | Uint8Array): Promise<boolean> {
  const entries = await readdir(server.dir, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  const contents = await Promise.all(files.map((file) => readFile(file).catch(() => undefined)));
  return contents.some((bytes) => bytes?.includes(content));
}

test.skipIf(!server.dir)(
  "an erasure leaves neither the text nor the key of a set that was deleted before it",
  async () => {
    const encoded = await sets.encode("deleted", caseOf("s1", "Zanzibar"));
    await sets.add("kept", [await sets.encode("kept", caseOf("s2", "Oslo"))], "admin");
    await sets.add("deleted", [encoded], "admin");
    const { key } = await sets.findCase("deleted", encoded.entry.id);
    const result = EvalResult.create({
      step: 1,
      baseline: { parts: [textPart("Zanzibar")], reason: "Zanzibar" },
      candidate: { failure: { code: "bad_request", message: "Zanzibar" } },
    });
    const sequence = await runs.append({ set: "deleted", id: "run" }, { ...encoded.entry, key }, result, 0);
    expect(await runs.resultAt(sequence)).toEqual(result);
    const secret = await records.newest("key", subjectOf(tenant, "key", encoded.entry.source));
    await sets.remove("deleted");
    expect(await isOnDisk(secret)).toBe(true);

    await eraseCases(nats, { tenant, sessionId: "s1" }, shred);
    expect([await isOnDisk(secret), await isOnDisk("Zanzibar")]).toEqual([false, false]);
    expect(await namesIn("kept")).toEqual(["Oslo"]);
  },
);

test("a case that is stored after its session's erasure cannot be read, even once the name is in use again", async () => {
  const late = await sets.encode("raced", caseOf("s3", "old"));
  await eraseCases(nats, { tenant, sessionId: "s3" }, shred);
  await sets.add("raced", [late], "admin");
  const again = await sets.encode("other", caseOf("s3", "old"));

  expect(again.entry.id).not.toBe(late.entry.id);
  expect([await namesIn("raced"), await sets.entries({ set: "raced" })]).toEqual([[], []]);
});
