import type { Assessment, Decision, DecisionRequest, Stage } from "@turnpike/contracts/decision";
import type { Category } from "@turnpike/contracts/plan";
import { categoryOf, decisionFor, hasTwoGroups, type NamedPlan, ranUnder } from "./candidates.ts";

/** What a decider said. What it left out or got wrong is undefined, never zero. */
export interface Answers {
  readonly category?: string;
  readonly pSimple?: number;
  readonly score?: number;
  readonly relevance?: number;
  /** The decider saw only part of the stage that it scored. */
  readonly partial?: boolean;
  /** The decider chose the group itself, so neither the threshold nor protection applies. */
  readonly verdict?: { readonly group: "regular" | "primary"; readonly reason: string; readonly explanation: string };
}

/** Under this, a stage's problem is taken to be over. */
const RELEVANCE_CUT = 0.5;

/** Whether a stage is work that this plan's models did. One that no model answered is an outage, and has no score. */
export function isScorable({ name }: NamedPlan, stage: Stage | undefined): stage is Stage {
  return stage?.decision?.plan === name && stage.answeredBy.length > 0;
}

/** Whether a low score for a stage would be one model's doing, under today's version. */
export function canProtect({ version }: NamedPlan, stage: Stage): boolean {
  return stage.answeredBy.length === 1 && stage.decision?.version === version;
}

/** The group rule: regular only if P(simple) reaches the threshold and no protection applies. */
export function applyRule(named: NamedPlan, request: DecisionRequest, answers: Answers, nowMs: number): Decision {
  const category = categoryOf(named.plan, answers.category);
  const assessment = assess(named, category, request, answers);
  const choice = chooseGroup(category, answers, assessment);
  // Only a decision that the threshold made can be replayed under another one.
  const isRuled = hasTwoGroups(category) && !answers.verdict;
  return {
    ...decisionFor(named, category, choice, request.lastStage, nowMs),
    ...(isRuled && { pSimple: answers.pSimple, threshold: category.threshold }),
    assessment,
    explanation: answers.verdict?.explanation ?? "",
  };
}

function chooseGroup(category: Category, { verdict, pSimple }: Answers, assessment: Assessment | undefined) {
  if (!hasTwoGroups(category)) return { group: "regular", reason: "single_group" };
  if (verdict) return verdict;
  if (pSimple === undefined) return { group: "primary", reason: "degree_unavailable" };
  if (pSimple < category.threshold) return { group: "primary", reason: "complex_task" };
  if (assessment?.protection === "applied") return { group: "primary", reason: "low_competence" };
  return { group: "regular", reason: "simple_task" };
}

function assess(
  named: NamedPlan,
  category: Category,
  { lastStage, lastStagePartial }: DecisionRequest,
  answers: Answers,
): Assessment | undefined {
  if (!isScorable(named, lastStage)) return undefined;
  // A person saw the whole stage, and outranks any decider.
  const score = lastStage.feedback ?? answers.score;
  if (score === undefined) return undefined;
  const partial = lastStage.feedback === undefined && (answers.partial ?? lastStagePartial);
  const { floor } = categoryOf(named.plan, lastStage.decision?.category);
  const { relevance, verdict } = answers;
  const isEligible =
    !partial &&
    !verdict &&
    hasTwoGroups(category) &&
    canProtect(named, lastStage) &&
    ranUnder(named, category, lastStage);
  const outcome = relevance !== undefined && relevance < RELEVANCE_CUT ? "released" : "applied";
  const protection = isEligible && score < floor ? outcome : "";
  return { stage: lastStage.number, score, partial, relevance, floor, protection };
}
