import { words } from "./text.ts";

export interface Match<Kind> {
  readonly kind: Kind;
  /** The match covers the words from index `start` up to, but not including, `end`. */
  readonly start: number;
  readonly end: number;
}

interface Branch<Kind> {
  kind?: Kind;
  readonly next: Map<string, Branch<Kind>>;
}

/**
 * Compiles comma-separated phrases into a search that makes one pass over a text's words.
 * The longest phrase wins, which is how "no problem" keeps "no" from counting.
 */
export function phraseFinder<Kind extends string>(
  lists: readonly Readonly<Record<Kind, string>>[],
): (text: readonly string[]) => Match<Kind>[] {
  const root: Branch<Kind> = { next: new Map() };
  for (const list of lists) {
    for (const kind in list) {
      for (const phrase of list[kind].split(",")) words(phrase).reduce(grow, root).kind = kind;
    }
  }
  return (text) => {
    const matches: Match<Kind>[] = [];
    for (let start = 0; start < text.length; ) {
      const match = longestAt(root, text, start);
      if (match) matches.push(match);
      start = match ? match.end : start + 1;
    }
    return matches;
  };
}

function grow<Kind>(branch: Branch<Kind>, word: string): Branch<Kind> {
  const next = branch.next.get(word) ?? { next: new Map() };
  branch.next.set(word, next);
  return next;
}

function longestAt<Kind>(root: Branch<Kind>, text: readonly string[], start: number): Match<Kind> | undefined {
  let match: Match<Kind> | undefined;
  let branch = root.next.get(text[start] ?? "");
  for (let end = start + 1; branch; end++) {
    if (branch.kind) match = { kind: branch.kind, start, end };
    branch = branch.next.get(text[end] ?? "");
  }
  return match;
}
