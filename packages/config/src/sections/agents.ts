import { z } from "zod";
import { type ConfigProblem, count, describeProblem, named, section } from "../shapes.ts";
import { unknownName } from "../unknown-name.ts";
import { approval } from "./approval.ts";
import { check } from "./checks.ts";
import type { PlansConfig } from "./plans.ts";
import { modelProblem, type Providers } from "./providers.ts";
import { agentTools } from "./tools.ts";

const historyLimit = (maxMessages: number, maxTokens: number) =>
  section({ maxMessages: count.default(maxMessages), maxTokens: count.default(maxTokens) }).prefault({});

/** Accepts `{ provider, name }` or "provider/name", and normalises both to "provider/name". */
const model = z.preprocess(
  (value) => {
    if (typeof value !== "string") return value;
    const [provider, ...name] = value.split("/");
    return { provider, name: name.join("/") };
  },
  section({
    provider: z.string().min(1),
    name: z.string().min(1, 'a model is written as "provider/model" or { provider, name }'),
  }).transform(({ provider, name }) => `${provider}/${name}`),
);

function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    return true;
  } catch {
    return false;
  }
}

const agent = section({
  plan: z.string().min(1).optional(),
  model: model.optional(),
  /** The plans and "provider/model" names that `/model` may choose. */
  models: z.array(z.string().min(1)).default([]),
  /** Whether a message on the APIs may be a slash command. In chats it always may. */
  commands: z.boolean().default(false),
  /** Tells the model of an MCP client what the agent is good for. */
  description: z.string().default(""),
  prompt: z.string().default(""),
  /** Files whose text is appended to the prompt. */
  persona: z.array(z.string().min(1)).default([]),
  /** Folders that each contain either one skill or a subfolder per skill. */
  skills: z.array(z.string().min(1)).default([]),
  /** The knowledge bases that `knowledge_search` looks in. */
  knowledge: z.array(z.string().min(1)).default([]),
  default: z.boolean().default(false),
  channels: z.array(z.string().toLowerCase()).default([]),
  scope: z.enum(["dm", "group", "all"]).default("all"),
  tools: agentTools,
  approval,
  check: check.optional(),
  /** The workers that the agent may delegate tasks to. */
  workers: z.array(z.string()).default([]),
  maxSteps: count.default(50),
  /** Whether the model is told when each of the user's messages was sent. */
  timestamps: z.boolean().default(true),
  /** The zone of those times. The default is the process's own. */
  timezone: z.string().refine(isTimeZone, 'not a time zone: use an IANA name such as "Europe/Berlin"').optional(),
  /** Whether an agent that has `memory_search` is also shown memories without asking for them. It is by default. */
  recall: z.boolean().optional(),
  queue: section({
    mode: z.enum(["steer", "followup", "collect", "interrupt"]).optional(),
    maxMessages: count.default(100),
  }).prefault({}),
  history: section({ dm: historyLimit(100, 32_000), group: historyLimit(30, 8000) }).prefault({}),
  compaction: section({
    enabled: z.boolean().default(true),
    threshold: z.number().gt(0).max(1).default(0.85),
    summaryMaxTokens: count.default(1024),
    preserveRecent: z.int().nonnegative().default(10),
    model: model.optional(),
    timeoutMs: count.default(120_000),
  }).prefault({}),
})
  .refine(({ plan, model }) => (plan === undefined) !== (model === undefined), 'give either "plan" or "model"')
  // Wherever a plan's name is expected, "provider/model" means a fixed plan with that one model.
  .transform(({ plan, model, ...rest }) => ({ ...rest, plan: plan ?? model ?? "" }));

export const agents = named(agent);

/** The default settings of an agent. The plan "none" is only a placeholder. */
export const agentDefaults = agent.parse({ plan: "none" });

/** Validates the shape of an agent that does not come from the config file. No variable is filled in. */
export function parseAgent(written: unknown): { settings?: Agent; problems: string[] } {
  const { data, error } = agent.safeParse(written);
  return { settings: data, problems: error?.issues.map(describeProblem) ?? [] };
}

export type Agent = z.output<typeof agent>;
export type Agents = z.output<typeof agents>;

export function* checkAgents(config: {
  agents: Agents;
  plans: PlansConfig;
  providers: Providers;
}): Iterable<ConfigProblem> {
  const planProblem = (plan: string) => {
    if (plan.includes("/")) return modelProblem(config, plan);
    return config.plans[plan] ? undefined : unknownName("plan", plan, Object.keys(config.plans));
  };
  const defaults = Object.keys(config.agents).filter((id) => config.agents[id]?.default);
  if (defaults.length > 1) yield { path: ["agents"], message: `only one can be the default: ${defaults.join(", ")}` };
  for (const [id, { plan, models, compaction }] of Object.entries(config.agents)) {
    const ofPlan = planProblem(plan);
    if (ofPlan) yield { path: ["agents", id, plan.includes("/") ? "model" : "plan"], message: ofPlan };
    for (const [index, choice] of models.entries()) {
      const message = planProblem(choice);
      if (message) yield { path: ["agents", id, "models", index], message };
    }
    const ofSummaries = compaction.model && planProblem(compaction.model);
    if (ofSummaries) yield { path: ["agents", id, "compaction", "model"], message: ofSummaries };
  }
}
