import { TRUST_PRESETS } from "@turnpike/config";
import type { Category } from "@turnpike/contracts/plan";
import { Suggestion } from "@turnpike/contracts/report";

export const MIN_SESSIONS = 3;
const MIN_SCORED = 30;
const STEP_DOWN_UNDER = 0.7;
const STEP_UP_FROM = 0.85;
const MIN_COVERAGE = 0.6;

/** The regular group's stages in one category of the active version. */
export interface RegularRecord {
  readonly answered: number;
  readonly scored: number;
  /** Their score reaches the floor. */
  readonly passed: number;
}

/** From the least trust to the most. */
const PRESETS = Object.entries(TRUST_PRESETS).map(([preset, threshold]) => ({ preset, threshold }));

/** Whether the regular group has earned more trust, or less. */
export async function suggest(
  { id, threshold }: Pick<Category, "id" | "threshold">,
  { answered, scored, passed }: RegularRecord,
  hasEnoughSessions: () => Promise<boolean>,
): Promise<Suggestion> {
  const advise = (action: string, advice: string, step = {}) => {
    const record = scored > 0 ? `${passed} of ${scored} scored regular stages reached the floor. ` : "";
    return Suggestion.create({ category: id, action, explanation: record + advice, ...step });
  };
  if (scored < MIN_SCORED) return advise("hold", `A suggestion needs ${MIN_SCORED} scored regular stages.`);

  if (passed / scored < STEP_DOWN_UNDER) {
    const step = PRESETS.findLast((preset) => preset.threshold > threshold);
    if (!step) return advise("change_model", "Trust is at its lowest, so change the regular model or roll back.");
    return advise("step_down", `Step down to ${step.preset} (threshold ${step.threshold}).`, step);
  }

  if (passed / scored < STEP_UP_FROM) return advise("hold", `A step up needs that to be ${STEP_UP_FROM * 100}%.`);
  if (scored / answered < MIN_COVERAGE) {
    return advise("hold", `A step up needs a score on ${MIN_COVERAGE * 100}% of the ${answered} regular stages.`);
  }
  if (!(await hasEnoughSessions())) return advise("hold", `A step up needs scores from ${MIN_SESSIONS} sessions.`);
  // Sending everything to the regular group is never suggested: the scores are only of work that was judged simple.
  const step = PRESETS.find((preset) => preset.threshold < threshold && preset.threshold > 0);
  if (step) return advise("step_up", `Step up to ${step.preset} (threshold ${step.threshold}).`, step);
  if (id === "" && threshold > 0) return advise("split", "To go further, split the plan into categories.");
  return advise("hold", "No further step is suggested.");
}
