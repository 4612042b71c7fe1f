// biome-ignore-all lint/suspicious/noArrayIndexKey: a row is identified by its position, whatever is typed into it
import { ArrowUp, Plus, X } from "lucide-react";
import { type ComponentProps, useId } from "react";
import { useProfile } from "../api/profile.ts";
import { IconButton } from "../ui/controls.tsx";
import { words } from "../ui/format.ts";
import { Badge, toneOf } from "../ui/marks.tsx";
import type { Choice } from "./settings.ts";

interface GroupEditorProps {
  group: string;
  choices: readonly Choice[];
  onChange(choices: readonly Choice[]): void;
}

export function GroupEditor({ group, choices, onChange }: GroupEditorProps) {
  return (
    <div className="group">
      <div className="row">
        <Badge tone={toneOf(group)}>{words(group)}</Badge>
        <span className="muted small grow">Tried in this order</span>
        <IconButton
          icon={Plus}
          label={`Add a model to ${group}`}
          onClick={() => onChange([...choices, { model: "" }])}
        />
      </div>
      {choices.map((choice, index) => {
        const name = `${group} model ${index + 1}`;
        const set = (model: string, reasoning = "") =>
          onChange(choices.with(index, { model, ...(reasoning && { reasoning }) }));
        const others = choices.toSpliced(index, 1);
        return (
          <div key={index} className="row">
            <ModelInput
              aria-label={name}
              className="grow"
              value={choice.model}
              onChange={({ target }) => set(target.value.trim(), choice.reasoning)}
            />
            <input
              aria-label={`Reasoning of ${name}`}
              placeholder="Reasoning"
              className="reasoning"
              value={choice.reasoning ?? ""}
              onChange={({ target }) => set(choice.model, target.value.trim())}
            />
            <IconButton
              icon={ArrowUp}
              label={`Move ${name} up`}
              disabled={index === 0}
              onClick={() => onChange(others.toSpliced(index - 1, 0, choice))}
            />
            <IconButton icon={X} label={`Remove ${name}`} onClick={() => onChange(others)} />
          </div>
        );
      })}
    </div>
  );
}

/** A text input for a model name. It suggests the models that are in use, but accepts any name. */
export function ModelInput(input: ComponentProps<"input">) {
  const { models } = useProfile();
  const list = useId();
  return (
    <>
      <input list={list} placeholder="provider/model" spellCheck={false} {...input} />
      <datalist id={list}>
        {models.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
    </>
  );
}
