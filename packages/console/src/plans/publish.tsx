import type { PlanInfo } from "@turnpike/contracts/plan_service";
import { api } from "../api/clients.ts";
import { Confirmed } from "../ui/confirmed.tsx";
import { Notice, Problem } from "../ui/states.tsx";
import { Changes } from "./changes.tsx";

/** Shows what publishing the draft would change, or why the draft cannot be published. */
export function Review({ plan: { draft, active } }: { plan: PlanInfo }) {
  if (!draft) return <p className="muted">There is no draft.</p>;
  if (draft.problems.length > 0) return draft.problems.map((message) => <Problem key={message} error={{ message }} />);
  return (
    <>
      {draft.stale && (
        <Notice tone="warn">
          {draft.source === "file" ? "The config file's plan" : "This draft"} is older than version {active?.number},
          and would undo it.
          {draft.source === "api" && " Save it again to go ahead."}
        </Notice>
      )}
      <Changes changes={draft.changes} />
    </>
  );
}

export function PublishButton({
  plan,
  isBlocked = false,
  onPublished,
}: {
  plan: PlanInfo;
  isBlocked?: boolean;
  onPublished?(): void;
}) {
  const { name, revision, draft } = plan;
  const isReady = draft?.changes.length && draft.problems.length === 0 && !(draft.stale && draft.source === "api");
  return (
    <Confirmed
      label="Publish"
      button={{ className: "button main", disabled: isBlocked || !isReady }}
      title={`Publish ${name}?`}
      verb="Publish"
      run={() => api().plans.publish({ name, revision }).then(onPublished)}
    >
      <p className="muted">New turns of every tenant use it at once. You can roll it back.</p>
      <Review plan={plan} />
    </Confirmed>
  );
}
