import { useQuery } from "@tanstack/react-query";
import { describeCandidate } from "@turnpike/contracts/candidates";
import type { PlanInfo } from "@turnpike/contracts/plan_service";
import { FlaskConical, Route } from "lucide-react";
import { Link } from "wouter";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { planHref } from "../ui/address.ts";
import { Badge, toneOf, When } from "../ui/marks.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Listing } from "../ui/table.tsx";
import { NewButton } from "../versions/new-button.tsx";
import { DraftBadge } from "../versions/publish.tsx";
import { usePlanRights } from "./rights.ts";

export const usePlans = () => useQuery({ queryKey: ["plans"], queryFn: () => api().plans.list({}) });

const COLUMNS: readonly Column<PlanInfo>[] = [
  {
    title: "Plan",
    cell: ({ name, active }) => (
      <Link href={planHref(name, active ? "" : "draft")} className="row-link">
        <strong>{name}</strong>
        <span className="muted">{active ? `${active.plan?.mode}, version ${active.number}` : "Not published"}</span>
      </Link>
    ),
  },
  { title: "Models", look: "main minor", cell: (plan) => <Models {...plan} /> },
  { title: "Draft", cell: (plan) => <DraftCell {...plan} /> },
  { title: "Published", look: "number minor", cell: ({ active }) => active && <When timeMs={active.timeMs} /> },
];

export function PlansPage() {
  const { isAdmin, seesConfig } = useProfile();
  const query = usePlans();
  const taken = query.data?.plans.map(({ name }) => name) ?? [];
  const actions = (
    <>
      <NewButton noun="plan" taken={taken} settings={{ mode: "fixed" }} hrefOf={(name) => planHref(name, "draft")} />
      <Link href="/trial" className="button main">
        <FlaskConical /> Try a new model
      </Link>
    </>
  );
  return (
    <Page title="Plans" about="Groups of models, and the rule that chooses between them." actions={isAdmin && actions}>
      <Loaded query={query}>
        {({ plans }) => (
          <Listing label="Plan list" columns={COLUMNS} rows={plans} keyOf={({ name }) => name}>
            <Empty icon={Route} title="No plans yet">
              A plan lets a cheap model take the simple work.{" "}
              {seesConfig ? (
                <>
                  Add one under <code>plans</code> in the config{isAdmin && ", or try a new model"}.
                </>
              ) : (
                "An admin can create one."
              )}
            </Empty>
          </Listing>
        )}
      </Loaded>
    </Page>
  );
}

function DraftCell(plan: PlanInfo) {
  return usePlanRights(plan).isOwn ? <DraftBadge {...plan} /> : <span className="muted">The operator's</span>;
}

function Models({ active }: PlanInfo) {
  const candidates = active?.plan?.categories.flatMap((category) => category.candidates) ?? [];
  const tones = new Map(candidates.map((candidate) => [describeCandidate(candidate), toneOf(candidate.group)]));
  return (
    <div className="row wrap">
      {[...tones].slice(0, 6).map(([model, tone]) => (
        <Badge key={model} tone={tone}>
          {model}
        </Badge>
      ))}
      {tones.size > 6 && <span className="muted">and {tones.size - 6} more</span>}
    </div>
  );
}
