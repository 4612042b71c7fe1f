import type { SavedDraft } from "@turnpike/contracts/plan";

/** What every version has, whatever it is a version of. */
export interface Version {
  /** Counts from 1. */
  readonly number: number;
  /** "file" or "api", for where its draft came from. */
  readonly source: string;
  /** The version that a rollback copied, or zero. */
  readonly restores: number;
  readonly author: string;
  readonly timeMs: number;
  /** Set if Turnpike published it by itself, as autopilot does. Such a version undoes no person's work. */
  readonly move?: object | undefined;
}

/** One thing that happens to a plan or an agent. */
export type Step<V> =
  | { $case: "published"; value: V }
  | { $case: "draftSaved"; value: SavedDraft }
  | { $case: "draftDiscarded"; value: boolean }
  | { $case: "retired"; value: boolean };

/** What has happened to one plan or agent. */
export interface History<V> {
  /** The sequence of its newest event. */
  readonly sequence: number;
  /** The sequence of its newest event that is not a move. */
  readonly editSequence: number;
  /** The published versions, oldest first. Only the newest few have their large parts. */
  readonly versions: readonly V[];
  /** The sequence of each version's event. */
  readonly versionSequences: readonly number[];
  /** The newest version, unless it is retired. */
  readonly active?: V | undefined;
  readonly saved?: SavedDraft | undefined;
}

export const NO_HISTORY: History<never> = { sequence: 0, editSequence: 0, versions: [], versionSequences: [] };

/** `lighten` gives what memory keeps of the earlier versions when a new one is published. */
export function evolve<V extends Version>(
  before: History<V>,
  step: Step<V> | undefined,
  sequence: number,
  lighten: (earlier: readonly V[], active: V) => readonly V[],
): History<V> {
  const history = { ...before, sequence, editSequence: sequence };
  switch (step?.$case) {
    case "published": {
      const active = step.value;
      const usedTheDraft = active.source === "api" && active.restores === 0;
      return {
        sequence,
        editSequence: active.move ? before.editSequence : sequence,
        versions: [...lighten(before.versions, active), active],
        versionSequences: [...before.versionSequences, sequence],
        active,
        saved: usedTheDraft ? undefined : before.saved,
      };
    }
    case "draftSaved":
      return { ...history, saved: step.value };
    case "draftDiscarded":
      return { ...history, saved: undefined };
    case "retired":
      return { ...history, active: undefined, saved: undefined };
    case undefined:
      return history;
  }
}

/** The newest version that is not a move. */
export function lastEdit<V extends Version>(versions: readonly V[]): V | undefined {
  return versions.findLast(({ move }) => !move);
}

/**
 * Returns the default target of a rollback: the version before the newest, or zero if there is none. If the newest is
 * itself a rollback, this is the version before the original that it copied. Moves are undone together, back to the
 * version that a person published before them.
 */
export function predecessor(versions: readonly Version[]): number {
  let origin = versions.at(-1);
  while (origin?.restores) origin = versions[origin.restores - 1];
  if (origin?.move) return lastEdit(versions.slice(0, origin.number))?.number ?? 0;
  return origin ? origin.number - 1 : 0;
}
