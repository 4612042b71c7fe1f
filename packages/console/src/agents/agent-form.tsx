import { useId } from "react";
import { useProfile } from "../api/profile.ts";
import { usePlans } from "../plans/plans-page.tsx";
import { changed, type Settings, settingsOf, textAt } from "../plans/settings.ts";
import { NumberField } from "../ui/controls.tsx";
import { useAgents } from "./agents-page.tsx";

const namesIn = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : []);
const orNothing = (names: readonly string[]) => (names.length > 0 ? names : undefined);

/** The form for an agent's usual settings. It leaves unchanged whatever it has no field for. */
export function AgentForm({ settings, onChange }: { settings: Settings; onChange(settings: Settings): void }) {
  const allowance = useAgents().data?.allowance;
  const tools = settingsOf(settings.tools);
  const set = (changes: Settings) => onChange(changed(settings, changes));
  const setTools = (changes: Settings) => set({ tools: changed(tools, changes) });
  return (
    <>
      <label className="field">
        Description
        <input
          value={textAt(settings, "description")}
          placeholder="What the agent is good for"
          onChange={({ target }) => set({ description: target.value || undefined })}
        />
      </label>
      <label className="field">
        Prompt
        <textarea
          rows={10}
          value={textAt(settings, "prompt")}
          onChange={({ target }) => set({ prompt: target.value || undefined })}
        />
      </label>
      <div className="fields">
        <PlanField settings={settings} set={set} />
        <NumberField
          label="Most steps in a turn"
          value={settings.maxSteps}
          onChange={(maxSteps) => set({ maxSteps })}
        />
      </div>
      <Choices
        title="Tools"
        offered={allowance?.tools}
        chosen={namesIn(tools.allow)}
        onChange={(allow) => setTools({ allow: orNothing(allow) })}
      />
      <Choices
        title="Tools that wait for approval"
        offered={namesIn(tools.allow)}
        chosen={namesIn(tools.ask)}
        onChange={(ask) => setTools({ ask: orNothing(ask) })}
      />
      <Choices
        title="Knowledge bases"
        offered={allowance?.knowledge}
        chosen={namesIn(settings.knowledge)}
        onChange={(names) => set({ knowledge: orNothing(names) })}
      />
      <Choices
        title="Workers"
        offered={allowance?.workers}
        chosen={namesIn(settings.workers)}
        onChange={(names) => set({ workers: orNothing(names) })}
      />
      <p className="muted small">
        The form offers what the operator allows this tenant. The JSON5 editor has the other settings, and can name
        single tools of a pattern.
      </p>
    </>
  );
}

function PlanField({ settings, set }: { settings: Settings; set(changes: Settings): void }) {
  const { models } = useProfile();
  const plans = usePlans().data?.plans.flatMap(({ name, active }) => (active ? name : [])) ?? [];
  const list = useId();
  const model = settingsOf(settings.model);
  const asPair = model.provider ? `${model.provider}/${model.name}` : "";
  const choose = (text: string) =>
    set(text.includes("/") ? { model: text, plan: undefined } : { plan: text || undefined, model: undefined });
  return (
    <label className="field">
      Plan or model
      <input
        list={list}
        placeholder="A plan, or provider/model"
        spellCheck={false}
        value={textAt(settings, "plan") || textAt(settings, "model") || asPair}
        onChange={({ target }) => choose(target.value.trim())}
      />
      <datalist id={list}>
        {[...plans, ...models].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </label>
  );
}

interface ChoicesProps {
  title: string;
  offered: readonly string[] | undefined;
  /** One that is no longer offered is still shown, so that it can be removed. */
  chosen: readonly string[];
  onChange(chosen: string[]): void;
}

function Choices({ title, offered = [], chosen, onChange }: ChoicesProps) {
  const titleId = useId();
  const names = [...new Set([...offered, ...chosen])];
  if (names.length === 0) return null;
  return (
    <fieldset className="group" aria-labelledby={titleId}>
      <strong id={titleId}>{title}</strong>
      <div className="row wrap">
        {names.map((name) => (
          <label key={name} className="row toggle">
            <input
              type="checkbox"
              checked={chosen.includes(name)}
              onChange={({ target }) =>
                onChange(target.checked ? [...chosen, name] : chosen.filter((one) => one !== name))
              }
            />
            {name}
          </label>
        ))}
      </div>
    </fieldset>
  );
}
