import { useQuery } from "@tanstack/react-query";
import { api } from "../api/clients.ts";
import { POLL_MS } from "../api/queries.ts";
import { BlindQueue } from "../proof/blind-queue.tsx";
import { PairList } from "../proof/pair-list.tsx";
import { PlanProof } from "../proof/plan-proof.tsx";
import { planHref } from "../ui/address.ts";
import { Badge } from "../ui/marks.tsx";
import { Page, Tabs } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { DraftBadge, RetireButton } from "../versions/publish.tsx";
import { PlanDraft } from "./plan-draft.tsx";
import { PlanReport } from "./report.tsx";
import { usePlanRights } from "./rights.ts";
import { TrustSlider } from "./trust-slider.tsx";
import { Versions } from "./versions.tsx";

const VIEWS = [
  { tab: "", label: "Report", View: PlanReport, needsOwn: false },
  { tab: "proof", label: "Proof", View: PlanProof, needsOwn: false },
  { tab: "pairs", label: "Pairs", View: PairList, needsOwn: false },
  { tab: "judge", label: "Judge", View: BlindQueue, needsOwn: false },
  { tab: "trust", label: "Trust", View: TrustSlider, needsOwn: false },
  { tab: "draft", label: "Draft", View: PlanDraft, needsOwn: true },
  { tab: "versions", label: "Versions", View: Versions, needsOwn: true },
] as const;

export function PlanPage({ name, tab = "" }: { name: string; tab: string | undefined }) {
  const plan = useQuery({
    queryKey: ["plan", name],
    queryFn: () => api().plans.get({ name }),
    // The proof is read again and again, and autopilot may publish a version meanwhile.
    refetchInterval: tab === "proof" && POLL_MS,
  });
  const { isOwn, mayEdit } = usePlanRights(plan.data);
  const views = VIEWS.filter(({ needsOwn }) => isOwn || !needsOwn);
  const view = views.find((one) => one.tab === tab) ?? VIEWS[0];
  const tabs = views.map((one) => ({ label: one.label, href: planHref(name, one.tab), current: one === view }));
  const active = plan.data?.active;
  return (
    <Page
      title={plan.data?.name ?? name}
      actions={mayEdit && active && plan.data?.tenant && <RetireButton noun="plan" info={plan.data} />}
      parent={{ href: "/plans", label: "Plans" }}
      about={
        plan.data && (
          <>
            {active ? <Badge tone="good">Version {active.number} is active</Badge> : <Badge>Not published</Badge>}
            {active && <span>{active.plan?.mode}</span>}
            {active?.plan?.decider && <span>decider {active.plan.decider.name}</span>}
            {isOwn && <DraftBadge {...plan.data} />}
          </>
        )
      }
      tabs={<Tabs tabs={tabs} />}
    >
      <Loaded query={plan}>{(info) => <view.View plan={info} />}</Loaded>
    </Page>
  );
}
