import { Role } from "@turnpike/contracts/message";
import { Node } from "@turnpike/contracts/node";
import { textPart } from "@turnpike/contracts/parts";
import { GetBranchRequest, GetTreeRequest, ListSessionsRequest, NodePage } from "@turnpike/contracts/session_view";
import { expect, test } from "vitest";
import { event, startRig } from "./rig.fixture.ts";

const { append, projections } = await startRig();

const node = (id, parentId = "", text = id, turn = 0) =>
  Node.create({ id, parentId, turn, message: { role: Role.USER, parts: [textPart(text)] } });
const added = (...args) => event("nodeAdded", node(...args));
const ids = (nodes) => nodes.map(({ id }) => id);
const list = (tenant, request = {}) => projections.list({ tenant }, ListSessionsRequest.create(request));
const tree = (sessionId, more = {}) => projections.tree("default", GetTreeRequest.create({ sessionId, ...more }));
const branch = (sessionId, more = {}) => projections.branch("default", GetBranchRequest.create({ sessionId, ...more }));

test("the active leaf follows added nodes, checkouts and resets", async () => {
  await append("s", [event("sessionCreated", { agent: "main", name: "n" }), added("a", "", "a", 1)], { timeMs: 5 });
  await append("s", [added("b", "a"), added("c", "a", "c", 2)], { timeMs: 9 });
  expect((await tree("s")).session).toMatchObject({ createdMs: 5, updatedMs: 9, turns: 2, nodes: 3, leafId: "c" });
  expect(ids((await branch("s")).nodes)).toEqual(["a", "c"]);

  await append("s", [event("branchActivated", { branch: { leafId: "b", nodes: [node("a"), node("b", "a")] } })]);
  expect(ids((await branch("s")).nodes)).toEqual(["a", "b"]);
  await append("s", [event("branchActivated")]);
  expect((await branch("s")).nodes).toEqual([]);
  expect(ids((await branch("s", { nodeId: "c" })).nodes)).toEqual(["a", "c"]);
  expect((await tree("s")).nodes).toEqual([node("a", "", "a", 1), node("b", "a"), node("c", "a", "c", 2)]);
});

test("a deep import keeps its leaf and its order", async () => {
  const nodes = Array.from({ length: 10_000 }, (_, at) => node(`n${at}`, at ? `n${at - 1}` : ""));
  await append("deep", [event("sessionImported", { nodes, leafId: "n5" })]);
  expect(ids((await branch("deep")).nodes)).toEqual(ids(nodes.slice(0, 6)));
  expect(ids(await projections.path({ tenant: "default", sessionId: "deep" }, "n9999"))).toEqual(ids(nodes));
});

test("odd names and ids come back as they were, and stay apart", async () => {
  const long = Array.from({ length: 400 }, () => crypto.randomUUID()).join("");
  const odd = ["\0", "\uFFFD", "a\0b", "a\uFFFDb", "NULL", '{"\\,}', "'; --", "😀".repeat(99), `${long}1`, `${long}2`];
  for (const [at, name] of odd.entries()) {
    await append(`odd${at}`, [event("sessionCreated", { agent: name, name })], { tenant: "odd" });
  }
  await append(
    "odd",
    odd.map((id, at) => added(id, odd[at - 1] ?? "")),
  );
  expect(ids((await branch("odd")).nodes)).toEqual(odd);
  for (const [at, name] of odd.entries()) {
    expect((await list("odd", { name })).sessions).toMatchObject([{ id: `odd${at}`, name }]);
    expect((await list("odd", { agent: name })).sessions).toMatchObject([{ id: `odd${at}`, agent: name }]);
  }
});

test("a gateway session may repeat itself, and lack parents", async () => {
  await append("gate", [event("sessionCreated", { name: "first" }), added("a", "absent", "first")]);
  await append("gate", [event("sessionCreated", { name: "second" }), added("a", "", "second")]);
  await append("gate", [added("x", "y"), added("y", "x"), added("b", "a")]);
  const { session, nodes } = await branch("gate");
  expect([session.name, nodes]).toEqual(["first", [node("a", "absent", "first"), node("b", "a")]]);
  expect(ids((await branch("gate", { nodeId: "y" })).nodes)).toEqual(["x", "y"]);
  expect(ids((await tree("gate")).nodes)).toEqual(["a", "x", "y", "b"]);
});

test("a list is paged, the most recently active first", async () => {
  for (const id of ["a", "b", "c", "d", "b"]) {
    await append(id, [event("sessionCreated", { agent: id === "c" ? "rare" : "main" })], { tenant: "paged" });
  }
  await list("paged");
  // In a batch of its own comes the deadline of a summary that was written long ago.
  await append("c", [], { tenant: "paged", inbox: { generation: 1, sequence: 1 } });
  const first = await list("paged", { limit: 2 });
  const second = await list("paged", { limit: 2, pageToken: first.nextPageToken });
  expect([ids(first.sessions), ids(second.sessions), second.nextPageToken]).toEqual([["b", "d"], ["c", "a"], ""]);
  expect(ids((await list("paged", { agent: "main" })).sessions)).toEqual(["b", "d", "a"]);
  await expect(list("paged", { pageToken: "x" })).rejects.toMatchObject({ code: "bad_page_token" });
});

test("pages stay under 4 MB, and on their branch when the leaf moves", async () => {
  const text = "x".repeat(1_400_000);
  await append("big", [added("a", "", text), added("b", "a", text), added("c", "b", text)]);
  await append("big", [added("d", "c", "y".repeat(10_000_000))]);
  const first = await branch("big");
  expect(NodePage.encode(first).finish().length).toBeLessThan(4 * 1024 * 1024);
  await append("big", [added("e", "a")]);
  const second = await branch("big", { pageToken: first.nextPageToken });
  const third = await branch("big", { pageToken: second.nextPageToken });
  expect([first, second, third].map(({ nodes }) => ids(nodes))).toEqual([["a", "b"], ["c"], ["d"]]);
  expect(third.nextPageToken).toBe("");
  expect(ids((await tree("big", { pageToken: (await tree("big")).nextPageToken })).nodes)).toEqual(["c"]);
});

test("tenants share nothing, and what is missing is named", async () => {
  await append("same", [added("ours")]);
  await append("same", [added("theirs")], { tenant: "other" });
  expect(ids((await tree("same")).nodes)).toEqual(["ours"]);
  expect(ids((await list("other")).sessions)).toEqual(["same"]);
  const path = (tenant, nodeId) => projections.path({ tenant, sessionId: "same" }, nodeId);
  await expect(path("other", "ours")).rejects.toMatchObject({
    kind: "not_found",
    message: 'Session same has no node "ours".',
  });
  await expect(path("third", "ours")).rejects.toMatchObject({
    kind: "not_found",
    message: 'There is no session "same".',
  });
  await expect(tree("a\0b")).rejects.toMatchObject({ code: "unknown_session" });
});
