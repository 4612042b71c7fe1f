import { useQuery } from "@tanstack/react-query";
import { claimOf } from "@turnpike/client/proof";
import { percent } from "@turnpike/client/units";
import type { PlanInfo } from "@turnpike/contracts/plan_service";
import type { CategoryProof, Proof } from "@turnpike/contracts/proof_service";
import { Route, ShieldCheck, ShieldQuestionMark } from "lucide-react";
import { Link } from "wouter";
import { api } from "../api/clients.ts";
import { POLL_MS } from "../api/queries.ts";
import { modelsOf } from "../plans/plan-models.ts";
import { usePlanRights } from "../plans/rights.ts";
import { planHref } from "../ui/address.ts";
import { Unpriced } from "../ui/figures.tsx";
import { count, counted } from "../ui/format.ts";
import { Card, Stats } from "../ui/page.tsx";
import { SavingsCard, savedStat } from "../ui/savings.tsx";
import { Scripted } from "../ui/scripted.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { AutopilotCard } from "./autopilot.tsx";
import { BoundChart } from "./bound-chart.tsx";
import { BOUND_COLUMNS, boundText, lossText } from "./bounds.ts";
import { Thresholds } from "./thresholds.tsx";
import { JudgeCard, VerdictCard } from "./verdicts.tsx";

const CATEGORY_COLUMNS: readonly Column<CategoryProof>[] = [
  { title: "Category", cell: ({ category }) => category },
  { title: "Threshold", look: "number minor", cell: ({ threshold }) => threshold },
  ...BOUND_COLUMNS,
  { title: "Stages", look: "number minor", cell: ({ bound }) => count(bound?.stages ?? 0) },
];

export function PlanProof({ plan }: { plan: PlanInfo }) {
  const query = useQuery({
    queryKey: ["proof", plan.name],
    queryFn: ({ signal }) => api().proofs.getProof({ plan: plan.name }, signal),
    refetchInterval: POLL_MS,
    enabled: plan.active !== undefined,
  });
  if (!plan.active) return <NoChoice />;
  return (
    <Loaded query={query}>
      {(proof) => {
        if (proof.state === "no_choice") return <NoChoice />;
        if (proof.state === "no_shadows") return <NoShadows plan={plan} />;
        return (
          <>
            <Scripted models={modelsOf(plan)} />
            <Findings proof={proof} />
          </>
        );
      }}
    </Loaded>
  );
}

function Findings({ proof }: { proof: Proof }) {
  const { bound, savings, categories, confidence, limits } = proof;
  // After a fall to primary the bound is zero, which is no success.
  const isProved = proof.state === "proved" && proof.autopilot?.state !== "fallen_back";
  return (
    <>
      <section className={`card claim ${isProved ? "regular" : "plain"}`} aria-label="The claim">
        {isProved ? <ShieldCheck /> : <ShieldQuestionMark />}
        <div>
          <p>{claimOf(proof)}</p>
          <span className="muted small">
            Version {proof.version}, from {proof.allTenants ? "all tenants'" : "your tenant's"} samples. The bound holds
            however often you look.
          </span>
        </div>
      </section>
      <Stats
        stats={[
          {
            label: "On the regular group",
            value: percent(bound?.regularShare),
            note: `of the sampled stages, under version ${proof.version}`,
          },
          {
            label: "Loses at most",
            value: boundText(bound),
            note: `with ${percent(confidence)} confidence; ${lossText(bound)} observed`,
          },
          savedStat(savings),
          {
            label: "Sampled stages",
            value: count(bound?.stages ?? 0),
            note: `from ${counted(bound?.sessions ?? 0, "session")}`,
          },
        ]}
      />
      <Unpriced models={savings?.unpricedModels ?? []} />
      <div className="grid wide">
        <BoundChart proof={proof} />
        <Thresholds proof={proof} />
      </div>
      {categories.some(({ category }) => category) && (
        <Card title="Categories">
          <Table
            label="The bound of each category"
            columns={CATEGORY_COLUMNS}
            rows={categories}
            keyOf={({ category }) => category}
          />
        </Card>
      )}
      <div className="grid">
        <VerdictCard proof={proof} />
        <JudgeCard proof={proof} />
        {savings && <SavingsCard savings={savings} />}
      </div>
      <div className="grid wide">
        <AutopilotCard proof={proof} />
        <Card title="What this does not prove">
          <ul className="caveats">
            {limits.map((limit) => (
              <li key={limit}>{limit}</li>
            ))}
          </ul>
        </Card>
      </div>
    </>
  );
}

function NoChoice() {
  return (
    <Empty icon={Route} title="There is nothing to prove">
      A proof compares a regular group with a primary group. It needs a published plan that has both, in the mode
      difficulty or categories.
    </Empty>
  );
}

function NoShadows({ plan }: { plan: PlanInfo }) {
  const { name } = plan;
  const { mayEdit } = usePlanRights(plan);
  return (
    <div className="narrow">
      <Card title="Nothing is proved yet, because this plan has no shadows">
        <ol className="advice">
          <li>A share of the plan's steps is also answered by the other group. Callers never see or wait for that.</li>
          <li>A judge, which is neither of the two models, compares the answers blind and in both orders.</li>
          <li>The verdicts give a bound on the quality that the plan loses against its primary group alone.</li>
          <li>
            If you set the most loss that you accept, autopilot moves to the cheapest threshold that it can prove.
          </li>
        </ol>
        <pre className="verbatim">
          {'shadow: { rate: 0.1, judge: { model: "provider/model" }, budget: { usd: 20, per: "day" } },\n'}
          {"autopilot: { maxLoss: 0.05 },"}
        </pre>
        <div className="row spread wrap">
          <p className="muted">Add these settings to the plan, and publish it.</p>
          {mayEdit && (
            <Link className="button main" href={planHref(name, "draft")}>
              Set up shadows
            </Link>
          )}
        </div>
      </Card>
    </div>
  );
}
