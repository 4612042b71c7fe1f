import { Node } from "@turnpike/contracts/node";
import { expect, test } from "vitest";
import { describeTree } from "./nodes.ts";

test.each([["first"], ["last"]])("a session that always goes on from its %s answer stays narrow", (kept) => {
  const nodes = Array.from({ length: 1000 }, (_, turn) =>
    ["first", "last"].map((name) => Node.create({ id: name + turn, parentId: turn ? kept + (turn - 1) : "" })),
  ).flat();
  const leads = describeTree(nodes, "").match(/^.*?\[/gm);
  expect(leads).toEqual(nodes.map((_, line) => (line % 2 ? "[" : "├─ [")));
});
