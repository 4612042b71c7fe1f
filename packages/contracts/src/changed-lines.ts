/**
 * The lines of two values without those at the start and at the end that both have, so that a small edit of a long
 * prompt reads as a small change. `line` is the number of the first one that differs.
 */
export function changedLines(before: string, after: string): { line: number; removed: string[]; added: string[] } {
  const [old, next] = [before ? before.split("\n") : [], after ? after.split("\n") : []];
  const shorter = Math.min(old.length, next.length);
  let start = 0;
  while (start < shorter && old[start] === next[start]) start++;
  let end = 0;
  while (start + end < shorter && old.at(-1 - end) === next.at(-1 - end)) end++;
  return { line: start + 1, removed: old.slice(start, old.length - end), added: next.slice(start, next.length - end) };
}
