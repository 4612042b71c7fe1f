import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { contextOf, jsonl, read, readText, samples, sampleTest } from "../../test/files.ts";

const sample = (path) => read(join(samples, "openclaw", path));
const said = (role, content, more = {}) => ({ type: "message", message: { role, content, ...more } });
const transcript = (...entries) =>
  jsonl(
    { type: "session", version: 4, id: "s1" },
    ...entries.map((entry, index) => ({ id: `e${index + 1}`, parentId: index ? `e${index}` : null, ...entry })),
  );

sampleTest("the context is the one that pi builds", async () => {
  const expected = JSON.parse(
    await readFile(join(samples, "openclaw/pi-0.75.4/branched.expected-context.json"), "utf8"),
  );
  const [session] = (await sample("pi-0.75.4/branched.jsonl")).sessions;
  expect(session.leafId).toBe(expected.leafId);
  expect(contextOf(session)).toEqual(
    expected.messages.map(({ role, summary, content }) =>
      summary ? `system: ${summary}` : `${role}: ${content[0].text}`,
    ),
  );
});

sampleTest("a version 3 folder gives one session under its key, without injected blocks or mirrors", async () => {
  const { sessions, warnings } = await sample("v2026.5.22/sessions");
  expect(sessions.map(({ name }) => name)).toEqual(["agent:main:telegram:direct:alice"]);
  expect(sessions[0].nodes[0]).toMatchObject({ messageId: "70616961", sender: { id: "111", name: "U111" } });
  expect(JSON.stringify(sessions[0].nodes)).not.toMatch(/untrusted|delivery-mirror/);
  expect(contextOf(sessions[0])[1]).toBe("user: after compact #a7");
  expect(warnings).toEqual([expect.stringContaining("was switched to mock/m2")]);
});

sampleTest("version 4 keeps the rewound branch and starts again at a reset", async () => {
  const [session] = (await sample("v2026.9.6/transcripts/dm-alice-2-after-rewind.jsonl")).sessions;
  const find = (start) => session.nodes.find(({ id }) => id.startsWith(start));
  expect(find("87b953a8").parentId).toBe(find("f327d721").parentId);
  expect(contextOf(session)[0]).toBe("user: fresh #a12");
  expect(
    contextOf(session)
      .map((line) => line.split(":")[0])
      .join(" "),
  ).toBe("user assistant user assistant tool assistant assistant tool assistant");
});

test.each([
  ["a final leaf entry", { type: "leaf", targetId: "e1" }, ["user: q"]],
  ["a final reset", { type: "reset" }, []],
  ["a failed call", said("assistant", [], { stopReason: "error" }), ["user: q", "assistant: a"]],
  [
    "a compaction that keeps from a setting",
    { type: "compaction", summary: "s", firstKeptEntryId: "e2" },
    ["system: s", "assistant: a"],
  ],
  ["a custom message", { type: "custom_message", content: "x" }, ["user: q", "assistant: a", "user: [System note]\nx"]],
])("the context after %s", async (_, last, context) => {
  const { sessions, warnings } = await readText(
    transcript(said("user", "q"), { type: "model_change" }, said("assistant", "a"), last),
  );
  expect([contextOf(sessions[0]), warnings]).toEqual([context, []]);
});

test("reasoning and images are carried, and input tokens include the cached ones", async () => {
  const blocks = [
    { type: "thinking", thinking: "hm" },
    { type: "image", data: "AQI=", mimeType: "image/png" },
  ];
  const usage = { input: 10, output: 2, cacheRead: 100, cacheWrite: 5 };
  const [node] = (await readText(transcript(said("assistant", blocks, { usage })))).sessions[0].nodes;
  expect(node.message.parts.map(({ kind }) => kind.$case)).toEqual(["reasoning", "media"]);
  expect(node.usage).toMatchObject({ inputTokens: 115, outputTokens: 2, cacheReadTokens: 100, cacheWriteTokens: 5 });
});

test.each([
  ["line 1: version: only versions 3 and 4", transcript().replace("4", "5")],
  ['line 3: the parent "e9" is unknown', transcript(said("user", "q"), { type: "leaf", targetId: "e9" })],
  ["line 2: message:", transcript({ type: "message" })],
])("damage imports nothing: %s", async (fault, content) => {
  const { sessions, errors } = await readText(content);
  expect([sessions, errors]).toEqual([[], [expect.stringContaining(fault)]]);
});
