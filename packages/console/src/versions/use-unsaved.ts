import type { Profile } from "@turnpike/contracts/console_service";
import { useState } from "react";

/** The edits that are not saved yet. They stay in memory while other pages are open. */
const unsaved = new Map<string, unknown>();

/** State that outlives its component, so that a look at another tab loses nothing that was typed. */
export function useUnsaved<Edit>(key: string): [Edit | undefined, (edit: Edit | undefined) => void] {
  const [edit, setEdit] = useState(() => unsaved.get(key) as Edit | undefined);
  const keep = (next: Edit | undefined) => {
    if (next === undefined) unsaved.delete(key);
    else unsaved.set(key, next);
    setEdit(next);
  };
  return [edit, keep];
}

export const hasUnsaved = (key: string) => unsaved.has(key);

/** Whoever signs in next in the same tab does not get another's edits. */
export function unsavedKey({ tenant, key }: Profile, noun: string, name: string): string {
  return JSON.stringify([tenant, key, noun, name]);
}
