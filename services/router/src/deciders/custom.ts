import type { Plan } from "@turnpike/contracts/plan";
import { hasTwoGroups, stageToScore } from "@turnpike/routing";
import { z } from "zod";
import { stateOf } from "./conversation.ts";
import { type DeciderProtocol, parseReply, refuse } from "./protocol.ts";

/** The protocol's name for a difficulty plan, and for its only category. */
const DIFFICULTY = "smart_saving";

const response = z.strictObject({
  category: z.string().optional(),
  group: z.enum(["regular", "primary"]).catch("primary"),
  reason: z
    .string()
    .refine((reason) => reason !== "" && [...reason].length <= 1024)
    .optional(),
  assessment: z
    .strictObject({ score: z.number().min(0).max(1), partial: z.boolean() })
    .optional()
    .catch(undefined),
});

/**
 * The protocol for a team's own decision service. The service is asked no questions and picks the group itself. Its
 * score is only recorded.
 */
export const custom: DeciderProtocol = (named, _decider, request) => {
  const { plan } = named;
  const stage = stageToScore(named, request);
  const { latest_user, prior_context, assessment_stage, history_partial } = stateOf(request);
  return {
    body: {
      route: routeOf(plan),
      latest_user,
      visible_conversation: [...prior_context, ...assessment_stage],
      history_partial,
      preceding_stage: stage
        ? {
            from: prior_context.length,
            category: stage.decision?.category || DIFFICULTY,
            group: stage.answeredBy.at(-1)?.group || "primary",
            complete: !request.lastStagePartial,
          }
        : null,
    },
    read(reply) {
      const { category, group, reason = "", assessment } = parseReply(response, reply);
      const isKnown =
        plan.mode === "categories" ? plan.categories.some(({ id }) => id === category) : category === undefined;
      if (!isKnown) refuse("its category does not suit the plan");
      const rating = stage?.decision?.category === (category ?? "") ? assessment : undefined;
      return {
        category,
        verdict: { group, reason: "extension_decision", explanation: reason },
        score: rating?.score,
        partial: rating?.partial || request.lastStagePartial,
      };
    },
  };
};

function routeOf({ mode, categories, defaultCategory }: Plan) {
  if (mode !== "categories") return { kind: DIFFICULTY, groups: ["regular", "primary"] };
  return {
    kind: "branches",
    default_category: defaultCategory,
    categories: categories.map((category) => ({
      id: category.id,
      condition: category.when,
      groups: hasTwoGroups(category) ? ["regular", "primary"] : ["regular"],
    })),
  };
}
