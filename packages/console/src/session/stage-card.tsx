import { costOf, probability, score } from "@turnpike/client/units";
import type { Decision } from "@turnpike/contracts/decision";
import type { Execution, StageEvidence } from "@turnpike/contracts/evidence";
import { Spend } from "@turnpike/contracts/spend";
import { Shield, ShieldOff } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import { planHref } from "../ui/address.ts";
import { compact, duration, words } from "../ui/format.ts";
import { Badge, GroupBadge, toneOf } from "../ui/marks.tsx";
import { Notice } from "../ui/states.tsx";
import { Attempts } from "./attempts.tsx";
import { Rating } from "./rating.tsx";

/** Shows a stage in three separate parts: what was selected, what ran, and how it was rated. */
export const StageCard = memo(({ sessionId, evidence }: { sessionId: string; evidence: StageEvidence }) => {
  const { stage, selection, execution } = evidence;
  const status = execution?.status || "running";
  return (
    <div className={`stage ${toneOf(selection?.group ?? "")}`} data-stage={stage}>
      <div className="row">
        {selection && <GroupBadge group={selection.group} />}
        <strong className="clip">
          {selection?.reason === "fixed" ? "No decider" : words(selection?.reason ?? "not_recorded")}
        </strong>
        <span className="grow" />
        {status !== "completed" && <Badge tone={status === "failed" ? "bad" : "warn"}>{words(status)}</Badge>}
        <span className="muted nowrap">Stage {stage}</span>
      </div>
      {selection && <Selection decision={selection} />}
      {execution && <Attempts calls={execution.calls} />}
      {execution && execution.spends.length > 0 && <Totals execution={execution} />}
      <div className="row stage-foot">
        <Rating sessionId={sessionId} evidence={evidence} />
      </div>
    </div>
  );
});

function Selection({ decision }: { decision: Decision }) {
  const { plan, version, category, decider, pSimple, threshold, assessment, fallbackCause, explanation } = decision;
  const isApplied = assessment?.protection === "applied";
  return (
    <>
      {pSimple !== undefined && threshold !== undefined && (
        <div className="odds">
          <div className="row spread">
            <span>
              P(simple) <strong>{probability(pSimple)}</strong>
            </span>
            <span className="muted">
              {pSimple < threshold ? "under" : "reaches"} threshold {threshold}
            </span>
          </div>
          <div className="track" aria-hidden>
            <i style={{ width: `${threshold * 100}%` }} />
            <b className={pSimple < threshold ? "primary" : "regular"} style={{ left: `${pSimple * 100}%` }} />
          </div>
        </div>
      )}
      {assessment?.protection && (
        <Notice tone={isApplied ? "warn" : "plain"} icon={isApplied ? Shield : ShieldOff}>
          <strong>Protection {assessment.protection}.</strong> Stage {assessment.stage} scored {score(assessment.score)}
          , under the floor of {assessment.floor}
          {isApplied ? "." : ", but its problem no longer applies."}
        </Notice>
      )}
      {fallbackCause && (
        <Notice tone="warn">The plan's decider gave way to local: {fallbackCause.replaceAll("_", " ")}.</Notice>
      )}
      {explanation && <p className="text">{explanation}</p>}
      {version > 0 && (
        <p className="muted">
          <Link href={`${planHref(plan)}?version=${version}`}>
            {plan} v{version}
          </Link>
          {category && ` · ${category}`}
          {decider && ` · decided by ${decider} in ${duration(decision.durationMs)}`}
        </p>
      )}
    </>
  );
}

function Totals({ execution: { spends, firstTokenMs } }: { execution: Execution }) {
  const sum = (name: keyof Spend) => spends.reduce((total, { spend }) => total + (spend?.[name] ?? 0), 0);
  const knownCostUsd = sum("knownCostUsd");
  const cost = Spend.create({ knownCostUsd, costUsd: sum("unpricedAttempts") ? undefined : knownCostUsd });
  const totals = {
    "In / out": `${compact(sum("inputTokens"))} / ${compact(sum("outputTokens"))}`,
    Cached: compact(sum("cacheReadTokens")),
    "First token": duration(firstTokenMs),
    Cost: costOf(cost),
  };
  return (
    <dl className="totals">
      {Object.entries(totals).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
