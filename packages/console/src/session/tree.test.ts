import * as fc from "fast-check";
import { expect, test } from "vitest";
import { branchThrough, layOut, pathTo, treeOf } from "./tree.ts";

const treeFrom = (parents: number[]) => treeOf({ ids: parents.map((_, index) => `n${index}`), parents });
const trees = fc
  .array(fc.nat(), { minLength: 1, maxLength: 60 })
  .map((picks) => treeFrom(picks.map((pick, index) => index - 1 - (pick % Math.min(index + 1, 5)))));

test("no two nodes share a place, no lines cross, and the active branch is the first column", async () => {
  await fc.assert(
    fc.property(trees, fc.nat(), (tree, pick) => {
      const leaf = `n${pick % tree.size}`;
      const places = layOut(tree, leaf);
      expect(new Set([...places.values()].map(({ row, column }) => `${row} ${column}`)).size).toBe(tree.size);
      expect(pathTo(tree, leaf).filter((id) => places.get(id).column > 0)).toEqual([]);
      const lines = [...tree]
        .filter(([, parent]) => parent)
        .map(([id, parent]) => ({ parent, from: places.get(parent), to: places.get(id) }));
      for (const one of lines) {
        expect(one.to.row).toBe(one.from.row + 1);
        const crossed = lines.filter(
          ({ parent, from, to }) =>
            to.row === one.to.row &&
            parent !== one.parent &&
            from.column <= one.to.column &&
            to.column >= one.from.column,
        );
        expect(crossed).toEqual([]);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a branch of 100,000 nodes does not overflow the stack", () => {
  const tree = treeFrom(Array.from({ length: 100_000 }, (_, index) => index - 1));
  expect(layOut(tree, "n99999").get("n99999")).toEqual({ column: 0, row: 99_999 });
});

test("a node leads to the active branch if it is on it, and otherwise to its newest descendant", () => {
  const tree = treeFrom([-1, 0, 0, 1, 1, 2]);
  expect(branchThrough(tree, "n0", "n3")).toEqual(["n0", "n1", "n3"]);
  expect(branchThrough(tree, "n1", "n5")).toEqual(["n0", "n1", "n4"]);
  expect(branchThrough(tree, "absent", "")).toEqual([]);
});
