import { describeScore } from "@turnpike/client/scores";
import { costOf, probability, score, usd } from "@turnpike/client/units";
import { statusName } from "@turnpike/contracts/acceptance";
import type { CheckResult } from "@turnpike/contracts/check";
import type { CacheEstimate, Decision } from "@turnpike/contracts/decision";
import type { Execution, StageEvidence } from "@turnpike/contracts/evidence";
import { Spend } from "@turnpike/contracts/spend";
import { DatabaseZap, Shield, ShieldOff } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import { planHref } from "../ui/address.ts";
import { checkTone } from "../ui/check-tone.ts";
import { compact, duration, words } from "../ui/format.ts";
import { Badge, GroupBadge, toneOf } from "../ui/marks.tsx";
import { Notice } from "../ui/states.tsx";
import { Attempts } from "./attempts.tsx";
import { Rating } from "./rating.tsx";
import { StepRequests } from "./step-request.tsx";

const SECOND_TRIES: Readonly<Record<string, string>> = {
  check_failed: "The last answer failed its check, so the work went on here, in the same context.",
  schema_failed: "The last answer did not fit its schema, so the work went on here, in the same context.",
};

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
        <StepRequests sessionId={sessionId} stage={stage} calls={execution?.calls ?? []} />
      </div>
      {selection && <Selection decision={selection} />}
      {execution && <Attempts calls={execution.calls} />}
      {execution && execution.spends.length > 0 && <Totals execution={execution} />}
      {evidence.assessment?.check && <Checked {...evidence.assessment.check} />}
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
          <strong>Protection {assessment.protection}.</strong> Stage {assessment.stage} scored{" "}
          {assessment.source
            ? describeScore({ source: assessment.source, value: assessment.score })
            : score(assessment.score)}
          , under the floor of {assessment.floor}
          {isApplied ? "." : ", but its problem no longer applies."}
        </Notice>
      )}
      {decision.cache?.holds && decision.reason === "warm_cache" && <WarmCache {...decision.cache} />}
      {SECOND_TRIES[decision.reason] && <p className="muted">{SECOND_TRIES[decision.reason]}</p>}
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

function WarmCache({ promptTokens, primaryCachedTokens, primaryUsd, regularUsd, returnUsd }: CacheEstimate) {
  return (
    <Notice icon={DatabaseZap}>
      <strong>Kept on primary for its cache.</strong> It holds {compact(primaryCachedTokens)} of the prompt's{" "}
      {compact(promptTokens)} tokens. Expected: {usd(primaryUsd)} on primary, against {usd(regularUsd)} on regular
      {returnUsd > 0 && ` and ${usd(returnUsd)} to come back`}.
    </Notice>
  );
}

function Checked(result: CheckResult) {
  return (
    <div className="checked">
      <Badge tone={checkTone(result)}>Check: {statusName(result)}</Badge>
      {result.reason && (
        <p className="text muted" title={result.reason}>
          {result.reason}
        </p>
      )}
    </div>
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
