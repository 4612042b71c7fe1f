import { join } from "node:path";
import { expect, test } from "vitest";
import { contextOf, jsonl, read, readText, samples, sampleTest } from "../../test/files.ts";

const said = (content) => ({ role: "user", content });
const meta = (more) => ({ "s.meta.json": JSON.stringify({ key: "agent:main", ...more }) });

sampleTest("a PicoClaw folder gives both forms, with the summary in place of the skipped lines", async () => {
  const { sessions, warnings, errors } = await read(join(samples, "picoclaw/sessions"));
  const [older, summarised, crashed] = sessions;
  expect([sessions.length, errors]).toEqual([3, []]);
  expect([older.name, contextOf(older)]).toEqual(["agent:main:direct:2002", ["user: hello", "assistant: Hi."]]);
  expect(contextOf(summarised).slice(0, 2)).toEqual([
    "system: The user has a cat called Miso.",
    "user: Read todo.md & save a copy.",
  ]);
  expect(summarised.nodes.map((node) => node.turn)).toEqual([1, 1, 0, 2, 2, 2, 2, 2, 2, 3, 3]);
  expect(contextOf(crashed).slice(2)).toEqual(["tool: ok", expect.stringContaining("tool: No result")]);
  expect(warnings).toContainEqual(expect.stringContaining("line 4: the last line is torn"));
});

test.each([
  [{ skip: 1 }, ["user: b"]],
  [{ skip: 0, summary: "s" }, ["system: s", "user: a", "user: b"]],
  [{ skip: 9, summary: "s" }, ["system: s"]],
  [{ skip: 2 }, []],
])("skipped lines stay in the tree and out of the context: %j", async (more, context) => {
  const { sessions } = await readText(jsonl(said("a"), said("b")), meta(more));
  expect(contextOf(sessions[0])).toEqual(context);
  expect(sessions[0].nodes.map(({ id }) => id)).toEqual(expect.arrayContaining(["m1", "m2"]));
});

test("a message that was appended to a torn line is recovered", async () => {
  const { sessions, warnings } = await readText(`{"role":"tool","content":"ha${jsonl(said("a"), said("b"))}`, meta());
  expect(contextOf(sessions[0])).toEqual(["user: a", "user: b"]);
  expect(warnings).toEqual(["s.jsonl, line 1: a torn message was skipped, and the one appended to it was kept."]);
});

test.each(["2026-06-01T09:00:01.123456789+08:00", "2026-06-01 09:00:01.123+0800"])("%s is a time", async (time) => {
  const { sessions } = await readText(jsonl({ ...said("a"), created_at: time }), meta());
  expect(sessions[0].nodes[0].timeMs).toBe(Date.UTC(2026, 5, 1, 1, 0, 1, 123));
});

test("inline media is carried", async () => {
  const { sessions } = await readText(jsonl({ ...said(""), media: ["data:image/png;base64,AQI="] }), meta());
  const { mimeType, source } = sessions[0].nodes[0].message.parts[0].kind.value;
  expect([mimeType, ...source.value]).toEqual(["image/png", 1, 2]);
});
