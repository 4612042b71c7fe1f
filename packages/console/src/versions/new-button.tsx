import { Plus } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import type { Settings } from "../plans/settings.ts";
import { Confirmed } from "../ui/confirmed.tsx";
import { type Noun, serviceOf } from "./versioned.ts";

interface NewButtonProps {
  noun: Noun;
  /** The names that exist. Saving a draft under one of them would edit it instead. */
  taken: readonly string[];
  settings: Settings;
  hrefOf(name: string): string;
}

/** Asks for a name, saves a first draft under it, and opens the editor. */
export function NewButton({ noun, taken, settings, hrefOf }: NewButtonProps) {
  async function create(fields: FormData): Promise<void> {
    const name = String(fields.get("name")).trim();
    if (taken.includes(name)) throw new Error(`The name "${name}" is taken. Choose another.`);
    await serviceOf(noun).saveDraft({ name, settings });
    navigate(hrefOf(name));
  }
  const label = (
    <>
      <Plus /> New {noun}
    </>
  );
  return (
    <Confirmed label={label} title={`New ${noun}`} verb="Create" run={create}>
      <label className="field">
        Name
        <input name="name" required maxLength={64} spellCheck={false} autoComplete="off" />
      </label>
      <p className="muted">Letters, digits, hyphens and underscores. It starts as a draft, which nothing runs on.</p>
    </Confirmed>
  );
}
