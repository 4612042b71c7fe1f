import type { DecisionRequest } from "@turnpike/contracts/decision";
import type { Plan } from "@turnpike/contracts/plan";
import { askLocal, guessCategory, parseDeciderModel } from "@turnpike/local-decider";
import type { Answers } from "@turnpike/routing";

/** A version never changes, so its trained model and its categories are read once. */
const prepared = new WeakMap<Plan, ReturnType<typeof prepare>>();

function prepare({ mode, categories, decider }: Plan) {
  return {
    model: decider?.weights ? parseDeciderModel(decider.weights) : undefined,
    categories: mode === "categories" ? categories.map(({ id, when }) => ({ id, condition: when })) : undefined,
  };
}

/** The category is undefined when the plan has categories and none stands out. */
export function answerLocally(plan: Plan, request: DecisionRequest): Answers {
  const own = prepared.get(plan) ?? prepare(plan);
  prepared.set(plan, own);
  return { ...askLocal(request, own.model), category: own.categories ? guessCategory(request, own.categories) : "" };
}
