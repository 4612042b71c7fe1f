import { useProfile } from "../api/profile.ts";
import { NumberField, Select } from "../ui/controls.tsx";
import { ModelInput } from "./group-editor.tsx";
import { changed, type Settings, settingsOf, textAt } from "./settings.ts";

/** The form for a plan's `shadow` and `autopilot`. It leaves unchanged whatever it has no field for. */
export function ProofForm({ settings, onChange }: { settings: Settings; onChange(settings: Settings): void }) {
  const { seesConfig } = useProfile();
  const [shadow, autopilot] = [settingsOf(settings.shadow), settingsOf(settings.autopilot)];
  const [judge, budget] = [settingsOf(shadow.judge), settingsOf(shadow.budget)];
  const set = (changes: Settings) => onChange(changed(settings, changes));
  const setShadow = (changes: Settings) => set({ shadow: changed(shadow, changes) });
  const setBudget = (changes: Settings) => {
    const next = changed({ per: "day", ...budget }, changes);
    setShadow({ budget: "usd" in next || "tokens" in next ? next : undefined });
  };
  function setJudge(text: string): void {
    const chosen = text.includes("://")
      ? { url: text, model: undefined, reasoning: undefined }
      : { model: text || undefined, url: undefined };
    setShadow({ judge: changed(judge, chosen) });
  }
  const toggle = (key: string, label: string, initial: Settings) => (
    <label className="row toggle">
      <input
        type="checkbox"
        checked={key in settings}
        onChange={({ target }) => set({ [key]: target.checked ? initial : undefined })}
      />
      <strong>{label}</strong>
    </label>
  );
  return (
    <>
      <div className="group">
        {toggle("shadow", "Shadows", { rate: 0.1, judge: {} })}
        <p className="muted small">
          The other group also answers a share of the stages, and a judge compares the two. The judge is a third model
          {seesConfig && ", or the URL of your own service"}.
        </p>
        {"shadow" in settings && (
          <>
            {/* biome-ignore lint/a11y/noLabelWithoutControl: ModelInput is the control */}
            <label className="field">
              Judge
              <ModelInput
                value={textAt(judge, "model") || textAt(judge, "url")}
                onChange={({ target }) => setJudge(target.value.trim())}
              />
            </label>
            <div className="fields">
              <NumberField label="Sampling rate" value={shadow.rate} max={1} onChange={(rate) => setShadow({ rate })} />
              <NumberField
                label="Budget in USD"
                value={budget.usd}
                placeholder="None"
                onChange={(usd) => setBudget({ usd })}
              />
              {"budget" in shadow && (
                <Select
                  label="Per"
                  options={["day", "month"]}
                  value={textAt(budget, "per")}
                  onChange={(per) => setBudget({ per })}
                />
              )}
            </div>
          </>
        )}
      </div>
      <div className="group">
        {toggle("autopilot", "Autopilot", { maxLoss: 0.05 })}
        <p className="muted small">
          It needs shadows. It publishes the cheapest threshold that it can prove to lose no more than you allow, and
          falls back when quality drops. 0.05 allows five points.
        </p>
        {"autopilot" in settings && (
          <div className="fields">
            <NumberField
              label="Most loss allowed"
              value={autopilot.maxLoss}
              max={1}
              placeholder="Required"
              onChange={(maxLoss) => set({ autopilot: changed(autopilot, { maxLoss }) })}
            />
          </div>
        )}
      </div>
    </>
  );
}
