import { describeScore } from "@turnpike/client/scores";
import { costOf, listed, milliseconds, probability, score, tokens, usd } from "@turnpike/client/units";
import type { Attempt } from "@turnpike/contracts/attempt";
import { describeCandidate } from "@turnpike/contracts/candidates";
import { CheckStatus } from "@turnpike/contracts/check";
import type { Decision } from "@turnpike/contracts/decision";
import { Purpose } from "@turnpike/contracts/event";
import { type ModelCall, type Score, StageAssessment, type StageEvidence } from "@turnpike/contracts/evidence";
import type { TaskEvidence, Timeline } from "@turnpike/contracts/evidence_service";

export function describeTimeline({ session, stages, otherCalls, delegation }: Omit<Timeline, "nextPageToken">): string {
  const spend = delegation?.total ?? session?.spend;
  return [
    `Session ${session?.name || session?.id} of ${session?.agent || "the gateway"}`,
    ...(stages.length > 0 ? stages.map(describeStage) : ["No stage has run."]),
    ...otherCalls.map(describeOtherCall),
    ...(delegation ? [delegation.tasks.map(describeTask).join("\n")] : []),
    ...(spend ? [`Total: ${tokens(spend)}, cost ${costOf(spend)}`] : []),
  ].join("\n\n");
}

function describeTask({ task, evidenceSessionId, spend }: TaskEvidence): string {
  return listed(
    `Task ${evidenceSessionId}`,
    `worker ${task?.worker}`,
    spend && tokens(spend),
    spend && `cost ${costOf(spend)}`,
  );
}

function describeStage({ stage, turn, selection, execution, assessment }: StageEvidence): string {
  const attempts = (execution?.calls ?? []).flatMap(({ epoch, attempts }) =>
    attempts.map((attempt) => `step ${epoch}: ${describeAttempt(attempt)}`),
  );
  return [
    listed(`Stage ${stage}`, turn && `turn ${turn}`, execution?.status || "running"),
    ...labelled("selected", selection ? describeSelection(selection) : ["not recorded"]),
    ...labelled("executed", attempts.length > 0 ? attempts : ["no call"]),
    ...labelled("assessed", describeAssessment(assessment)),
  ].join("\n");
}

function labelled(label: string, lines: readonly string[]): string[] {
  return lines.map((line, index) => `  ${(index === 0 ? label : "").padEnd(10)}${line.replace(/\s+/g, " ")}`);
}

function describeSelection(decision: Decision): string[] {
  const { plan, version, category, group, reason, pSimple, threshold, decider, assessment } = decision;
  const odds = pSimple !== undefined && `P(simple) ${probability(pSimple)} against ${threshold}`;
  return [
    listed(
      group ? `${group} (${reason})` : reason,
      odds,
      `plan ${plan}${version ? ` v${version}` : ""}`,
      category && `category ${category}`,
      decider && `decider ${decider}`,
    ),
    assessment?.protection &&
      `protection ${assessment.protection}: stage ${assessment.stage} scored ${assessment.source ? describeScore({ source: assessment.source, value: assessment.score }) : score(assessment.score)}, under the floor of ${assessment.floor}`,
    decision.fallbackCause && `the plan's decider gave way: ${decision.fallbackCause}`,
    decision.explanation,
    ...decision.judgeAttempts.map((attempt) => `judge ${describeAttempt(attempt)}`),
  ].filter((line): line is string => Boolean(line));
}

function describeAttempt({ candidate, outcome, detail, usage, costUsd, durationMs }: Attempt): string {
  return listed(
    `${describeCandidate(candidate)} ${outcome}${detail && ` (${detail})`}`,
    usage && `${usage.estimated ? "about " : ""}${tokens(usage)}`,
    (usage || outcome === "lost") && `cost ${usd(costUsd)}`,
    durationMs && milliseconds(durationMs),
  );
}

/** The score that counts comes first. */
function describeAssessment(assessment: StageAssessment = StageAssessment.create()): string[] {
  const { scores, verdict, feedback, check, givenAtStage } = assessment;
  const given = listed(
    `at stage ${givenAtStage}`,
    verdict?.relevance !== undefined && `relevance ${score(verdict.relevance)}`,
  );
  const details: Record<string, string | undefined> = {
    person: feedback?.comment && `: ${feedback.comment}`,
    check: check?.reason && `: ${check.reason}`,
    decider: ` ${given}`,
    rule: ` ${given}`,
  };
  const describe = (one: Score) => describeScore(one) + (details[one.source] ?? "");
  const counted = scores.find(({ source }) => source === assessment.source);
  const others = [
    ...scores.filter((one) => one !== counted).map(describe),
    verdict?.partial && `${describe({ source: verdict.source ?? "", value: verdict.score })}, partial`,
    check?.status === CheckStatus.UNCHECKED && `the check gave no verdict: ${check.reason}`,
    // A stage that no model answered has no scores.
    feedback && scores.length === 0 && describe({ source: "person", value: feedback.score ?? 0 }),
  ];
  return [counted ? describe(counted) : "unrated", ...others.flatMap((line) => (line ? `not counted: ${line}` : []))];
}

function describeOtherCall({ purpose, attempts }: ModelCall): string {
  const heading = purpose === Purpose.SUMMARY ? "Summary" : purpose === Purpose.CHECK ? "Check" : "Side call";
  return [heading, ...labelled("executed", attempts.map(describeAttempt))].join("\n");
}
