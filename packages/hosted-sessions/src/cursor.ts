import { invalid } from "@turnpike/service-kit";

export interface WatchCursor {
  /** The sequence of the last commit that the watcher has received. */
  readonly after: number;
  /**
   * The sequence after which the watched message's commits begin. A resumed watch reads again from here to rebuild its
   * state, without sending those updates twice.
   */
  readonly start: number;
}

export function formatCursor(generation: number, { after, start }: WatchCursor): string {
  return `${generation.toString(36)}-${after.toString(36)}-${start.toString(36)}`;
}

export function parseCursor(generation: number, text: string): WatchCursor {
  if (text === "") return { after: 0, start: 0 };
  const match = /^([0-9a-z]{1,7})-([0-9a-z]{1,10})-([0-9a-z]{1,10})$/.exec(text);
  const [ofLog, after = 0, start = 0] = match?.slice(1).map((digits) => Number.parseInt(digits, 36)) ?? [];
  if (!match || start > after)
    throw invalid("That is not a cursor. Use one from Send or from an update.", "bad_cursor");
  if (ofLog !== generation) throw invalid("The cursor is from another log. Watch from the beginning.", "bad_cursor");
  return { after, start };
}
