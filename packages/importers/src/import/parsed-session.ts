import type { Tree } from "../tree/nodes.ts";

/** A session as it was read from its file, before any repair. */
export interface ParsedSession extends Tree {
  /** The session's key or id, if the format has one. */
  readonly name?: string | null;
  /** The model that the user switched the session to, if any. */
  readonly chosenModel?: string;
}
