import type { Outline } from "@turnpike/contracts/console_service";

/** Maps each node's id to its parent's id. Parents come before their children, and a root's parent is "". */
export type ParentMap = ReadonlyMap<string, string>;

export function treeOf({ ids, parents }: Pick<Outline, "ids" | "parents">): ParentMap {
  return new Map(ids.map((id, index) => [id, ids[parents[index] ?? -1] ?? ""]));
}

/** Maps each node's id to its children, oldest first. The roots are listed under "". */
export function childrenIn(tree: ParentMap): ReadonlyMap<string, readonly string[]> {
  return Map.groupBy(tree.keys(), (id) => tree.get(id) ?? "");
}

/** Returns the ids on the path from a root to the node, both included. */
export function pathTo(tree: ParentMap, id: string): string[] {
  const path: string[] = [];
  for (let at = id; tree.has(at); at = tree.get(at) ?? "") path.push(at);
  return path.reverse();
}

/** Returns the active branch if the node is on it, and otherwise the most recently extended branch through the node. */
export function branchThrough(tree: ParentMap, id: string, activeLeaf: string): string[] {
  const active = pathTo(tree, activeLeaf);
  if (!tree.has(id) || active.includes(id)) return active;
  const below = new Set([id]);
  for (const [child, parent] of tree) if (below.has(parent)) below.add(child);
  return pathTo(tree, [...below].at(-1) ?? id);
}

export interface GridPosition {
  readonly column: number;
  readonly row: number;
}

/**
 * Places each node on a grid. A node's row is its depth. A chain of nodes stays in one column, and the active branch
 * has the first column. A side branch goes to the right of everything that shares its rows. Deeper forks are placed
 * first, so that no lines cross.
 */
export function layOut(tree: ParentMap, activeLeaf: string): ReadonlyMap<string, GridPosition> {
  const children = childrenIn(tree);
  const active = new Set(pathTo(tree, activeLeaf));
  const places = new Map<string, GridPosition>();
  /** The first free column of each row. */
  const free: number[] = [];
  const pending: { id: string; row: number; leftmost: number }[] = [];

  /** Splits a node's children into the one that continues in the node's column and those that branch off. */
  function fork(id: string): [string | undefined, string[]] {
    const all = children.get(id) ?? [];
    const straight = all.find((child) => active.has(child)) ?? all[0];
    return [straight, all.filter((child) => child !== straight).reverse()];
  }

  const [firstRoot, otherRoots] = fork("");
  for (const id of firstRoot ? [...otherRoots, firstRoot] : []) pending.push({ id, row: 0, leftmost: 0 });
  for (let next = pending.pop(); next; next = pending.pop()) {
    const run: string[] = [];
    for (let id: string | undefined = next.id; id; [id] = fork(id)) run.push(id);
    const { row: top, leftmost } = next;
    const column = run.reduce((most, _, index) => Math.max(most, free[top + index] ?? 0), leftmost);
    for (const [index, id] of run.entries()) {
      const row = top + index;
      places.set(id, { column, row });
      free[row] = column + 1;
      for (const side of fork(id)[1]) pending.push({ id: side, row: row + 1, leftmost: column + 1 });
    }
  }
  return places;
}
