import type { PlanInfo } from "@turnpike/contracts/plan_service";
import { Notice } from "../ui/states.tsx";
import { DraftEditor } from "../versions/draft-editor.tsx";
import { PlanForm } from "./plan-form.tsx";

export function PlanDraft({ plan }: { plan: PlanInfo }) {
  const { active } = plan;
  return (
    <DraftEditor noun="plan" info={plan} Form={PlanForm}>
      {active?.tunedFrom ? (
        <Notice>
          Autopilot has tuned the threshold and decider of version {active.number}. These settings hold the ones that a
          person set.
        </Notice>
      ) : null}
    </DraftEditor>
  );
}
