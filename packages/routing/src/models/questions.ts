import type { DecisionRequest, Stage } from "@turnpike/contracts/decision";
import { type Category, Rubric } from "@turnpike/contracts/plan";
import { categoryOf, hasTwoGroups, type NamedPlan } from "./candidates.ts";
import { CATEGORY_QUESTION } from "./rubric.ts";
import { type Answers, canProtect, isScorable } from "./rule.ts";

export interface Question {
  /** "q0", "q1" and so on. */
  readonly id: string;
  readonly type: "score" | "choice";
  readonly instructions: string;
  /** Names and descriptions. A score's options are named "0", "1" and so on. */
  readonly options: readonly (readonly [name: string, description: string])[];
}

/** One answer as a decider sent it, not yet validated. */
export interface RawAnswer {
  readonly score?: unknown;
  readonly choice?: unknown;
  readonly probabilities?: Readonly<Record<string, unknown>>;
}

/** The questions of one call. None depends on another's answer. */
export interface Questionnaire {
  readonly questions: readonly Question[];
  /** Interprets the decider's replies. Returns undefined if the plan has categories and the replies choose none. */
  read(replyTo: (question: Question) => RawAnswer | undefined): Answers | undefined;
}

const SUM_TOLERANCE = 1e-6;
const TOP_SCORE = 2;

/**
 * The stage that an external decider is asked to score, if any. A failed stage is left out, because the decider would
 * mistake a provider's outage for poor work.
 */
export function stageToScore(named: NamedPlan, { lastStage, lastStageTurns }: DecisionRequest): Stage | undefined {
  return isScorable(named, lastStage) && lastStage.status !== "failed" && lastStageTurns.length > 0
    ? lastStage
    : undefined;
}

export function questionnaireFor(named: NamedPlan, request: DecisionRequest): Questionnaire {
  const questions: Question[] = [];
  const ask = (type: Question["type"], instructions: string, options: Record<string, string> | string[]) => {
    const question = { id: `q${questions.length}`, type, instructions, options: Object.entries(options) };
    questions.push(question);
    return question;
  };
  const { mode, categories } = named.plan;
  const kinds = Object.fromEntries(categories.map(({ id, when }) => [id, when]));
  const kind = mode === "categories" ? ask("choice", CATEGORY_QUESTION, kinds) : undefined;
  const difficulties = new Map(
    categories.filter(hasTwoGroups).map((category) => {
      const { difficulty, simple, complex } = rubricOf(category);
      return [category.id, ask("score", difficulty, [simple, complex])];
    }),
  );
  const stage = stageToScore(named, request);
  const rubric = rubricOf(categoryOf(named.plan, stage?.decision?.category));
  const outcome = stage && ask("score", rubric.outcome, [rubric.missed, rubric.useful, rubric.delivered]);
  const relevance =
    stage && !request.lastStagePartial && canProtect(named, stage)
      ? ask("choice", rubric.relevance, { applicable: rubric.applicable, not_established: rubric.notEstablished })
      : undefined;

  return {
    questions,
    read(replyTo) {
      const probability = (question: Question | undefined, option: string) =>
        question && probabilitiesIn(question, replyTo(question))?.get(option);
      const category = kind ? choiceIn(kind, replyTo(kind)) : "";
      if (category === undefined) return undefined;
      const score = outcome && replyTo(outcome)?.score;
      return {
        category,
        pSimple: probability(difficulties.get(category), "0"),
        score: isBetween(score, TOP_SCORE) ? score / TOP_SCORE : undefined,
        relevance: probability(relevance, "applicable"),
        partial: request.lastStagePartial,
      };
    },
  };
}

function rubricOf({ rubric }: Category): Rubric {
  return rubric ?? Rubric.create();
}

function choiceIn({ options }: Question, reply: RawAnswer | undefined): string | undefined {
  return options.find(([name]) => name === reply?.choice)?.[0];
}

/** Reads a reply's probabilities. They are valid only if they cover exactly the question's options and sum to one. */
function probabilitiesIn({ options }: Question, reply: RawAnswer | undefined): Map<string, number> | undefined {
  const given = reply?.probabilities ?? {};
  const valid = options.flatMap(([name]) => (isBetween(given[name], 1) ? [[name, given[name]] as const] : []));
  const sum = valid.reduce((total, [, probability]) => total + probability, 0);
  const isWhole = valid.length === options.length && Object.keys(given).length === options.length;
  if (!isWhole || Math.abs(sum - 1) > SUM_TOLERANCE) return undefined;
  // Rounded, so that the division cannot push a value that equals a threshold under it.
  return new Map(valid.map(([name, probability]) => [name, Number((probability / sum).toFixed(9))]));
}

function isBetween(value: unknown, top: number): value is number {
  return typeof value === "number" && value >= 0 && value <= top;
}
