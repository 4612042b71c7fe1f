import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { exportLines } from "@turnpike/importers/tree";
import { expectLinear } from "@turnpike/testkit/fuzz";
import { afterAll, expect, test } from "vitest";
import { readConversations } from "./read.ts";

const dir = await mkdtemp(join(tmpdir(), "turnpike-cases-"));
afterAll(() => rm(dir, { recursive: true }));

async function read(content, keepsSystem) {
  const file = join(await mkdtemp(join(dir, "file-")), "chats.jsonl");
  await writeFile(file, content);
  return readConversations(file, keepsSystem);
}
const calling = (name, given) => [
  { role: "system", content: "Be brief." },
  { role: "user", content: "Look it up" },
  { role: "assistant", content: null, tool_calls: [{ id: "c", function: { name, arguments: JSON.stringify(given) } }] },
  { role: "tool", tool_call_id: "c", content: "found" },
  { role: "assistant", content: "Here it is." },
];
const chats = [
  { id: 7, user: "ada", trial: 1, messages: calling("find", { order: "A1", items: [{ count: 2 }] }) },
  { messages: calling("refund", { usd: 5 }), expect: { contains: "here" } },
];
const lines = chats.map((chat) => JSON.stringify(chat));

test("chats become conversations, and every one is offered all the tools that any of them calls", async () => {
  const { conversations, warnings } = await read(lines.join("\n"));
  expect(conversations).toMatchObject([
    { name: "7", user: "ada", instructions: "", nodes: { length: 4 }, expect: undefined },
    { name: "chats 2", expect: { contains: ["here"], excludes: [] } },
  ]);
  const items = { type: "array", items: { type: "object", properties: { count: { type: "number" } } } };
  expect(conversations[1].inferredTools.map(({ name, parameters }) => [name, JSON.parse(parameters)])).toEqual([
    ["find", { type: "object", properties: { order: { type: "string" }, items } }],
    ["refund", { type: "object", properties: { usd: { type: "number" } } }],
  ]);
  expect(warnings.join("\n")).toMatch(/ignored: trial\.\nSystem messages are left out.*\n.*2 tools/);
});

test("a chat's own tools and, on request, its system message are kept", async () => {
  const tools = [
    { type: "function", function: { name: "find", description: "Finds.", parameters: { type: "object" } } },
  ];
  const { conversations } = await read(JSON.stringify({ messages: calling("find", {}), tools }), true);
  expect(conversations).toMatchObject([{ instructions: "Be brief.", tools: [{ name: "find" }], inferredTools: [] }]);
});

test.each([
  ["a BOM, CRLF and blank lines", `\uFEFF${lines.join("\r\n\r\n")}\r\n`],
  ["roles in another letter case", lines.join("\n").replaceAll('"role":"user"', '"role":"User"')],
  ["one JSON array", JSON.stringify(chats, null, 2)],
])("%s reads like the clean file", async (_, content) => {
  expect((await read(content)).conversations).toEqual((await read(lines.join("\n"))).conversations);
});

test("Turnpike's own export is read", async () => {
  const [{ nodes }] = (await read(lines[0])).conversations;
  const { conversations } = await read([...exportLines({ nodes, leafId: nodes.at(-1).id })].join("\n"));
  expect(conversations.map((one) => one.nodes.map(({ message }) => message))).toEqual([
    nodes.map((node) => node.message),
  ]);
});

test.each([
  [`${lines[0].slice(0, -5)}\n${lines[1]}`, /line 1: it is not JSON/],
  [`${lines[0]}\n${lines[1].slice(0, -5)}`, /line 2: it is not JSON/],
  [`${lines[0]}\n{"prompt":"hi"}`, /line 2: messages must be a list\.$/],
  ['{"messages":[{"role":"bot","content":"hi"}]}', /messages\[0\]\.role must be one of/],
  ['{"messages":[],"expect":{"contain":"hi"}}', /expect must be an object with "contains"/],
  ['{"messages":[{"role":"function","content":"hi"}]}', /cannot hold the role "function"/],
  ["question,answer\nhi,hello", /has one \{"messages": \[\.\.\.\]\} on each line/],
])("a faulty file is refused with the place and the cause: %#", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test.each([
  ["chats", (n) => Array(n).fill(lines[0]).join("\n")],
  [
    "messages",
    (n) =>
      JSON.stringify({
        messages: Array(n)
          .fill(calling("find", { id: 1 }))
          .flat(),
      }),
  ],
])("the work grows no faster than the number of %s", (_, input) => expectLinear({ input, run: read, size: 1000 }));

test("a file in UTF-16 reads like one in UTF-8", async () => {
  const text = lines.join("\r\n");
  const littleEndian = Buffer.from(`\ufeff${text}`, "utf16le");
  const { conversations } = await read(text);
  expect((await read(littleEndian)).conversations).toEqual(conversations);
  expect((await read(littleEndian.swap16())).conversations).toEqual(conversations);
});
