import { z } from "zod";
import { named, type Problem, section } from "../shapes.ts";
import { modelProblem, type Providers } from "./providers.ts";

export const deciders = named(section({ protocol: z.enum(["system-one"]), url: z.url() }));

export const plans = named(section({ mode: z.literal("fixed"), candidates: z.array(z.string()).min(1) }));

export type Plans = z.output<typeof plans>;

export function* checkPlans(config: { plans: Plans; providers: Providers }): Iterable<Problem> {
  for (const [name, plan] of Object.entries(config.plans)) {
    for (const [index, model] of plan.candidates.entries()) {
      const message = modelProblem(config, model);
      if (message) yield { path: ["plans", name, "candidates", index], message };
    }
  }
}
