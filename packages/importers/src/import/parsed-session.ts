import type { Tree } from "../tree/nodes.ts";

/** A session as its file gave it, before any repair. */
export interface ParsedSession extends Tree {
  /** Its key or id, if the format has one. */
  readonly name?: string | null;
  /** The model that its user switched to. */
  readonly chosenModel?: string;
}
