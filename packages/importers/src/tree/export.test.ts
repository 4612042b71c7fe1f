import { expect, test } from "vitest";
import { answer, chain, summary, user } from "../../test/trees.ts";
import { exportLines } from "./export.ts";

const parsed = (tree) => [...exportLines(tree)].map((line) => JSON.parse(line));

test("a plain node is one flat line, timed in seconds", () => {
  expect([...exportLines(chain({ ...user("Plan it"), timeMs: 1_790_000_000_500 }))]).toEqual([
    '{"id":"n1","parentId":null,"role":"user","content":"Plan it","timestamp":1790000000.5,"turn":1}',
  ]);
});

test("a compaction is a new root, with copies of what it keeps, and the old branch stays", () => {
  const lines = parsed(chain(user("a"), user("b"), summary("s", "n2"), answer("c"), summary("t", "n2"), user("d")));
  expect(lines.map(({ id, parentId, content }) => [id, parentId, content])).toEqual([
    ["n1", null, "a"],
    ["n2", "n1", "b"],
    ["n3", null, "s"],
    ["n2@n3", "n3", "b"],
    ["n4", "n2@n3", "c"],
    ["n5", null, "t"],
    ["n2@n5", "n5", "b"],
    ["n4@n5", "n2@n5", "c"],
    ["n6", "n4@n5", "d"],
  ]);
  expect(lines[2]).toMatchObject({ role: "system", type: "compaction", summarises: "n2" });
});

test("a copy never takes the id of a node", () => {
  const lines = parsed(chain(user("a"), summary("s", "n1"), { ...answer("b"), id: "n1@n2" }));
  expect(lines.map(({ id }) => id)).toEqual(["n1", "n2", "n1@n2_2", "n1@n2"]);
});

test.each([
  ["n2", [undefined, undefined]],
  ["n1", [true, undefined]],
  ["", [undefined, false]],
])("the leaf %j is marked only if it is not the last line", (leafId, marks) => {
  expect(parsed({ ...chain(user("a"), answer("b")), leafId }).map(({ active }) => active)).toEqual(marks);
});
