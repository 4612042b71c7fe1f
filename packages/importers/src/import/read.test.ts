import { join } from "node:path";
import { expect, test } from "vitest";
import { contextOf, folderOf, jsonl, read, readText } from "../../test/files.ts";
import { answer, chain, summary, user } from "../../test/trees.ts";
import { exportLines } from "../tree/index.ts";

const line = (id, parentId, role, content, more = {}) => ({
  id,
  parentId,
  role,
  content,
  timestamp: 1790000000,
  ...more,
});
const question = line("m1", null, "user", "Plan it");
const reply = line("m2", "m1", "assistant", "第几周?");
const plain = ["user: Plan it", "assistant: 第几周?"];

test("a file with only the basic fields is read, and its turns are numbered", async () => {
  const { sessions, warnings } = await readText(
    jsonl(
      question,
      reply,
      line("m3", "m2", "user", "Week 12"),
      line("m4", "m2", "user", "Week 14"),
      line("c1", null, "system", "Week 14 it is.", { type: "compaction" }),
      line("m5", "c1", "user", "Draft the notes"),
    ),
  );
  expect(warnings).toEqual([]);
  expect(sessions[0]).toMatchObject({ name: "s", leafId: "m5" });
  expect(sessions[0].nodes.map((node) => node.turn)).toEqual([1, 1, 2, 3, 0, 4]);
  expect(contextOf(sessions[0])).toEqual(["system: Week 14 it is.", "user: Draft the notes"]);
});

test.each([
  ["a BOM, CRLF and blank lines", `\ufeff\r\n${jsonl(question, reply).replaceAll("\n", "\r\n \r\n")}`],
  ["no final line end", jsonl(question, reply).trim()],
  ["other letter case", jsonl({ ...question, role: "User" }, reply)],
  ["a child before its parent", jsonl({ ...reply, active: true }, question)],
])("a file with %s reads like a clean one", async (_, content) => {
  const { sessions, warnings } = await readText(content);
  expect([contextOf(sessions[0]), warnings]).toEqual([plain, []]);
});

test("a last line that is torn inside a character is reported and skipped", async () => {
  const whole = Buffer.from(jsonl(question, reply, line("m3", "m2", "user", "第")));
  const { sessions, warnings } = await readText(whole.subarray(0, whole.lastIndexOf("第") + 1));
  expect(contextOf(sessions[0])).toEqual(plain);
  expect(warnings).toEqual(["s.jsonl, line 3: the last line is torn, and was skipped."]);
});

test.each([
  ["line 3: it is not JSON", `${jsonl(question)}\n{"id":\n${jsonl(reply)}`],
  ["line 2: it is not JSON", `${jsonl(question)}${JSON.stringify(reply)},\n`],
  ["line 1: it is not JSON", `{"id":\n${jsonl(question, reply)}`],
  ["line 1: it is not JSON in UTF-8", Buffer.from(jsonl({ ...question, content: "café" }, question), "latin1")],
  ['line 2: the parent "m9" is unknown', jsonl(question, { ...reply, parentId: "m9" })],
  ['line 2: the id "m1" is used twice', jsonl(question, question)],
  ['line 1: "m1" is its own ancestor', jsonl({ ...question, parentId: "m2" }, reply)],
  ["line 1: id:", jsonl({ ...question, id: undefined, parentId: undefined }, reply)],
  ["line 2: role:", jsonl(question, { ...reply, role: "robot" })],
  ["line 1: timestamp: expected seconds", jsonl({ ...question, timestamp: 1790000000000 })],
  ["line 2: invalid uint32", jsonl(question, { ...reply, usage: { inputTokens: "many" } })],
  ['line 1: "content" differs', jsonl({ ...question, parts: [{ text: "a secret" }] })],
  ['line 2: "m1" is already marked', jsonl({ ...question, active: true }, { ...reply, active: true })],
])("damage imports nothing: %s", async (fault, content) => {
  const { sessions, errors } = await readText(content);
  expect([sessions, errors]).toEqual([[], [expect.stringContaining(`s.jsonl, ${fault}`)]]);
});

test("a name in the object store becomes a note", async () => {
  const { sessions, warnings } = await readText(
    jsonl({ ...question, content: "", parts: [{ media: { blob: "t/1" } }] }),
  );
  expect(contextOf(sessions[0])).toEqual(["user: [An attachment was not imported.]"]);
  expect(warnings).toEqual([expect.stringContaining('line 1: the attachment "t/1"')]);
});

test.each([
  ["the summarised branch is cut out", (lines) => lines.slice(2), "b"],
  ["a copy is edited", (lines) => lines.with(3, lines[3].replace('"b"', '"x"')), "x"],
])("the context is what the lines show after %s", async (_, edit, kept) => {
  const lines = [...exportLines(chain(user("a"), user("b"), summary("s", "n2"), answer("c")))];
  const { sessions } = await readText(edit(lines).join("\n"));
  expect(contextOf(sessions[0])).toEqual(["system: s", `user: ${kept}`, "assistant: c"]);
});

test("a folder gives its good files, under distinct names, and says what it passed over", async () => {
  const good = jsonl(question);
  const folder = await folderOf({
    "a/s.jsonl": good,
    "b/s.jsonl": good,
    "bad.jsonl": jsonl(reply),
    "s.checkpoint.1.jsonl": good,
    "s.trajectory.jsonl": good,
    "s.jsonl.reset.2026": good,
    "settings.json": "{}",
  });
  const { sessions, warnings, errors } = await read(folder, folder);
  expect(sessions.map(({ name }) => name)).toEqual(["s", "s_2"]);
  expect(warnings).toEqual([
    "s.jsonl.reset.2026: it is an archive, so it is imported only when named.",
    'b/s.jsonl: "s" is taken, so it is named "s_2".',
    "settings.json: it holds no session of Turnpike, OpenClaw or PicoClaw.",
  ]);
  expect(errors).toEqual(['bad.jsonl, line 1: the parent "m1" is unknown. Nothing was imported from this file.']);
});

test("a path that is missing, empty or something else is an error", async () => {
  const folder = await folderOf({});
  expect((await read(folder)).errors).toEqual([expect.stringContaining("holds no sessions")]);
  expect((await read(join(folder, "none"))).errors).toEqual([expect.stringContaining("Cannot read none: ENOENT")]);
  expect((await readText("")).errors).toEqual(["s.jsonl: it holds no session of Turnpike, OpenClaw or PicoClaw."]);
});

test("a session far deeper than the stack is read, even with its lines reversed", async () => {
  const lines = [...exportLines(chain(...Array(20_000).fill(user("q"))))];
  const { sessions } = await readText(lines.reverse().join("\n"));
  expect(sessions[0].nodes).toHaveLength(20_000);
});
