import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { percent, usd } from "@turnpike/client/units";
import type { PlanInfo } from "@turnpike/contracts/plan_service";
import type { ReplayResult, Split } from "@turnpike/contracts/report";
import { SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { planHref, useParameter } from "../ui/address.ts";
import { Legend } from "../ui/day-chart.tsx";
import { Unpriced } from "../ui/figures.tsx";
import { count, counted, words } from "../ui/format.ts";
import { Card, Stats } from "../ui/page.tsx";
import { usePeriod } from "../ui/period.tsx";
import { Scripted } from "../ui/scripted.tsx";
import { Empty, Loaded, Problem } from "../ui/states.tsx";
import { modelsOf } from "./plan-models.ts";
import { usePlanRights } from "./rights.ts";
import { withThreshold } from "./settings.ts";

const GROUPS = [
  { label: "Regular", tone: "regular" },
  { label: "Primary", tone: "primary" },
] as const;

export function TrustSlider({ plan }: { plan: PlanInfo }) {
  const { name, revision, active, draft } = plan;
  const { presets } = useProfile();
  const { mayEdit } = usePlanRights(plan);
  const { sinceMs, control } = usePeriod();
  const [linked, link] = useParameter("threshold");
  const published = active?.plan?.categories[0]?.threshold ?? 0;
  // The URL is updated only when the slider is released, because browsers limit how often it may change.
  const [threshold, setThreshold] = useState(
    linked && Number(linked) >= 0 && Number(linked) <= 1 ? Number(linked) : published,
  );
  const replay = useQuery({
    queryKey: ["replay", name, sinceMs, threshold],
    queryFn: ({ signal }) =>
      api().evidence.replay({ plan: name, sinceMs, trust: { $case: "threshold", value: threshold } }, signal),
    placeholderData: keepPreviousData,
  });
  const save = useMutation({
    mutationFn() {
      const base = draft?.source === "api" && !draft.stale ? draft : active;
      return api().plans.saveDraft({ name, revision, settings: withThreshold(base?.settings ?? {}, threshold) });
    },
    onSuccess: () => navigate(planHref(name, "draft")),
  });

  if (!active?.plan?.decider) {
    return (
      <Empty icon={SlidersHorizontal} title="This plan has no threshold">
        Trust applies to a published plan in the mode difficulty or categories.
      </Empty>
    );
  }
  return (
    <>
      <Scripted models={modelsOf(plan)} />
      <Card title="How far is the regular group trusted?" aside={control}>
        <p className="muted">
          A stage runs on the regular group when its P(simple) reaches{" "}
          <strong className="threshold">{threshold}</strong>. Version {active.number} uses {published}.
        </p>
        <div className="trust">
          <input
            type="range"
            aria-label="Trust"
            aria-valuetext={`threshold ${threshold}`}
            max={100}
            value={100 - Math.round(threshold * 100)}
            onChange={({ target }) => setThreshold((100 - target.valueAsNumber) / 100)}
            onPointerUp={() => link(String(threshold))}
            onKeyUp={() => link(String(threshold))}
          />
          <div className="presets">
            {presets.map((preset) => (
              <button
                key={preset.name}
                type="button"
                aria-pressed={preset.threshold === threshold}
                style={{ left: `${100 - preset.threshold * 100}%` }}
                onClick={() => {
                  setThreshold(preset.threshold);
                  link(String(preset.threshold));
                }}
              >
                {words(preset.name)} <span>{preset.threshold}</span>
              </button>
            ))}
          </div>
        </div>
        <Problem error={save.error} />
        <div className="row spread wrap">
          <p className="muted small">
            A replay recounts recorded stages. It calls no model, and cannot say how well the other group would have
            done. The <Link href={planHref(name, "proof")}>proof</Link> can.
          </p>
          {mayEdit && (
            <button type="button" className="button main" disabled={save.isPending} onClick={() => save.mutate()}>
              Save as draft
            </button>
          )}
        </div>
      </Card>
      <Loaded query={replay}>{(result) => <Comparison {...result} />}</Loaded>
    </>
  );
}

function Comparison({ threshold, stages, recorded, replayed, ...rest }: ReplayResult) {
  if (!recorded || !replayed) {
    return (
      <Empty icon={SlidersHorizontal} title="Nothing to replay">
        No stage of this period has a P(simple).
      </Empty>
    );
  }
  const moved = replayed.regular - recorded.regular;
  const leftOut = rest.leftOut.reduce((sum, reason) => sum + reason.stages, 0);
  const allPrimary = { regular: 0, primary: stages, regularShare: 0, estimatedCostUsd: rest.allPrimaryCostUsd };
  return (
    <>
      <Stats
        stats={[
          {
            label: "Regular share",
            value: percent(replayed.regularShare),
            note: `${percent(recorded.regularShare)} as recorded`,
          },
          {
            label: "Estimated cost",
            value: usd(replayed.estimatedCostUsd),
            note: `${usd(recorded.estimatedCostUsd)} as recorded`,
          },
          {
            label: moved < 0 ? "More on primary" : "More on regular",
            value: count(Math.abs(moved)),
            note: `of ${counted(stages, "stage")}`,
          },
          { label: "Protected", value: count(rest.protectedStages), note: "Stay on primary after a low score" },
        ]}
      />
      <Unpriced models={rest.unpricedModels} />
      <Card title="Split" aside={<Legend series={GROUPS} />}>
        <SplitBar label={`At ${threshold}`} {...replayed} />
        <SplitBar label="As recorded" {...recorded} />
        <SplitBar label="All primary" {...allPrimary} />
        {leftOut > 0 && <p className="muted small">Left out: {counted(leftOut, "stage")} without a P(simple).</p>}
      </Card>
    </>
  );
}

function SplitBar({ label, regular, primary, estimatedCostUsd }: Split & { label: string }) {
  return (
    <div className="split">
      <span>{label}</span>
      <div role="img" aria-label={`${label}: ${regular} regular, ${primary} primary`}>
        {regular > 0 && (
          <i className="regular" style={{ flexGrow: regular }}>
            {count(regular)}
          </i>
        )}
        {primary > 0 && (
          <i className="primary" style={{ flexGrow: primary }}>
            {count(primary)}
          </i>
        )}
      </div>
      <strong>{usd(estimatedCostUsd)}</strong>
    </div>
  );
}
