import { useMutation } from "@tanstack/react-query";
import type { PlanInfo } from "@turnpike/contracts/plan_service";
import { useId, useState } from "react";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { Notice, Problem } from "../ui/states.tsx";
import { ModelInput } from "./group-editor.tsx";
import { choicesOf, inMode } from "./settings.ts";

export function TrialForm({ plans, onDrafted }: { plans: readonly PlanInfo[]; onDrafted(plan: PlanInfo): void }) {
  const { presets, seesConfig } = useProfile();
  // A plan with categories has a regular group in each category, so its trials are set up in the draft editor.
  const eligible = plans.filter(
    ({ active, tenant }) => (seesConfig || tenant) && active && active.plan?.mode !== "categories",
  );
  const [chosen, setChosen] = useState(eligible[0]?.name ?? "");
  const [newName, setNewName] = useState("");
  const [model, setModel] = useState("");
  const [typedPrimary, setPrimary] = useState<string>();
  const plan = eligible.find(({ name }) => name === chosen);
  const base = inMode(plan?.active?.settings ?? {}, "difficulty");
  const trusted = choicesOf(base.primary);
  const primary = typedPrimary ?? trusted[0]?.model ?? "";
  const save = useMutation({
    async mutationFn() {
      const name = plan?.name ?? newName.trim();
      const existing = plans.find((other) => other.name === name);
      if (!plan && existing?.active) throw new Error(`There is already a plan "${name}". Choose another name.`);
      if (model === primary) throw new Error("The new model is the trusted one. Choose two different models.");
      const first = trusted.find((choice) => choice.model === primary) ?? { model: primary };
      const others = trusted.filter((choice) => choice !== first && choice.model !== model);
      const settings = { ...base, regular: [model], primary: [first, ...others], threshold: presets[0]?.name };
      return api().plans.saveDraft({ name, revision: existing?.revision, settings });
    },
    onSuccess: onDrafted,
  });
  return (
    <form
      className="card stack"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate();
      }}
    >
      <div className="fields">
        <label className="field">
          Plan
          <select
            value={chosen}
            onChange={({ target }) => {
              setChosen(target.value);
              setPrimary(undefined);
            }}
          >
            {eligible.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
            <option value="">A new plan</option>
          </select>
        </label>
        {!plan && (
          <label className="field">
            Its name
            <input required value={newName} onChange={({ target }) => setNewName(target.value)} />
          </label>
        )}
      </div>
      <div className="fields">
        <Labelled
          label="New model"
          hint={`Regular: stages with a P(simple) of ${presets[0]?.threshold} or more.`}
          value={model}
          onChange={setModel}
        />
        <Labelled label="Trusted model" hint="Primary: everything else." value={primary} onChange={setPrimary} />
      </div>
      {plan?.draft?.source === "api" && <Notice tone="warn">This replaces the saved draft of {plan.name}.</Notice>}
      <Problem error={save.error} />
      <div className="row end">
        <button type="submit" className="button main" disabled={save.isPending}>
          Save and review
        </button>
      </div>
    </form>
  );
}

function Labelled({
  label,
  hint,
  value,
  onChange,
}: {
  label: string;
  hint: string;
  value: string;
  onChange(value: string): void;
}) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <ModelInput id={id} required value={value} onChange={({ target }) => onChange(target.value.trim())} />
      <span className="muted small">{hint}</span>
    </div>
  );
}
