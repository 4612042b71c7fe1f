import { z } from "zod";
import { type ConfigProblem, count, describeProblem, name, named, section, serviceEndpoint } from "../shapes.ts";
import { unknownName } from "../unknown-name.ts";
import { checkProof, proofSettings, withoutProof } from "./proof.ts";
import { modelProblem, type Providers } from "./providers.ts";

/** Names for thresholds, from the least trust in the regular group to the most. */
export const TRUST_PRESETS = { trial: 0.9, familiar: 0.8, trusted: 0.65, "hands-off": 0.5, entrusted: 0 } as const;

const lowered = (value: unknown) => (typeof value === "string" ? value.trim().toLowerCase() : value);

/** A discriminated union whose discriminator's value may be written in any letter case. */
function oneOf<const Shapes extends readonly [z.ZodObject, ...z.ZodObject[]]>(key: string, shapes: Shapes) {
  const names = shapes.map(({ shape }) => shape[key].value).join(", ");
  return z.preprocess(
    (value) =>
      typeof value === "object" && value && key in value
        ? { ...value, [key]: lowered(Reflect.get(value, key)) }
        : value,
    z.discriminatedUnion(key, shapes, {
      error: (issue) => (issue.code === "invalid_union" ? `expected one of ${names}` : undefined),
    }),
  );
}

const presetNames = Object.keys(TRUST_PRESETS) as (keyof typeof TRUST_PRESETS)[];
const fraction = z.number().min(0).max(1);
const wording = z.string().trim().min(1).max(2000);
const reasoning = z.string().min(1).max(32);

export const MAX_DECIDER_REQUEST_BYTES = 256 * 1024;

const call = {
  timeoutMs: count.max(3_600_000).default(3000),
  maxRequestBytes: count.min(8192).max(MAX_DECIDER_REQUEST_BYTES).default(30_000),
};
const endpoint = { ...call, ...serviceEndpoint };

export const deciders = named(
  oneOf("protocol", [
    section({ protocol: z.literal("system-one"), model: z.string().min(1), ...endpoint }),
    section({
      protocol: z.literal("openai-decisions"),
      model: z.string().min(1),
      ...endpoint,
      // The service accepts 10,000 JSON values, and each value of a conversation takes at least eight bytes.
      maxRequestBytes: count.min(8192).max(80_000).default(30_000),
    }),
    section({ protocol: z.literal("custom"), ...endpoint }),
    section({ protocol: z.literal("chat"), model: z.string(), reasoning: reasoning.optional(), ...call }),
    section({ protocol: z.literal("local"), file: z.string().min(1) }),
  ]),
);

const candidate = z.preprocess(
  (value) => (typeof value === "string" ? { model: value } : value),
  section({ model: z.string().max(512), reasoning: reasoning.optional() }),
);
const group = z.array(candidate).min(1, "a group needs at least one candidate").max(128);

/** The settings for judging work. A category inherits from its plan those that it omits. */
const judgment = {
  threshold: z
    .union(
      [fraction, z.preprocess(lowered, z.enum(presetNames))],
      `expected a number from 0 to 1, or one of ${presetNames.join(", ")}`,
    )
    .optional(),
  floor: fraction.optional(),
  rubric: section({ simple: wording, complex: wording, missed: wording, useful: wording, delivered: wording })
    .partial()
    .optional(),
};
/** If false, the content of gateway requests is not stored in the log. A hosted agent always stores its history. */
const storeContent = z.boolean().optional();
const judged = {
  ...judgment,
  ...proofSettings,
  storeContent,
  decider: name.default("local"),
  stuckAfter: count.min(2).optional(),
};

const UNJUDGED = withoutProof('needs a plan that chooses between two groups, in the mode "difficulty" or "categories"');
const IN_CATEGORY = withoutProof("is a setting of the whole plan, not of one category");

// This schema's output is also valid input, so a published plan can be the starting point of a draft.
const plan = oneOf("mode", [
  section({ mode: z.literal("fixed"), candidates: group, storeContent }, UNJUDGED),
  section({ mode: z.literal("free-first"), free: group, primary: group.optional(), storeContent }, UNJUDGED),
  section({ mode: z.literal("difficulty"), regular: group, primary: group, ...judged }),
  section({
    mode: z.literal("categories"),
    categories: named(
      section({ when: wording, regular: group, primary: group.optional(), ...judgment }, IN_CATEGORY),
    ).refine(
      (categories) => Object.keys(categories).length >= 2 && Object.keys(categories).length <= 16,
      "a plan has 2 to 16 categories",
    ),
    default: name,
    ...judged,
  }),
]);

export const plans = named(plan);

export type Deciders = z.output<typeof deciders>;
export type PlanSettings = z.output<typeof plan>;
export type PlansConfig = z.output<typeof plans>;
type Group = z.output<typeof group>;

/** The config sections that a plan refers to. */
interface PlanReferences {
  readonly providers: Providers;
  readonly deciders: Deciders;
}

export function* checkPlans(config: PlanReferences & { plans: PlansConfig }): Iterable<ConfigProblem> {
  for (const [name, decider] of Object.entries(config.deciders)) {
    if (name === "local") yield { path: ["deciders", name], message: "is the built-in decider; choose another name" };
    const message = decider.protocol === "chat" && modelProblem(config, decider.model);
    if (message) yield { path: ["deciders", name, "model"], message };
  }
  for (const [name, settings] of Object.entries(config.plans)) {
    for (const { path, message } of checkPlan(config, settings)) yield { path: ["plans", name, ...path], message };
  }
}

/**
 * Validates a plan that does not come from the config file, by the same rules. Each problem is one line. If `refusalsOf`
 * finds any, only those are returned, because the others may list the operator's providers and deciders.
 */
export function parsePlan(
  config: PlanReferences,
  written: unknown,
  refusalsOf: (settings: PlanSettings) => string[] = () => [],
): { settings?: PlanSettings; problems: string[] } {
  const parsed = plan.safeParse(written);
  const refusals = parsed.success ? refusalsOf(parsed.data) : [];
  if (refusals.length > 0) return { problems: refusals };
  const problems = parsed.success ? [...checkPlan(config, parsed.data)] : parsed.error.issues;
  const lines = problems.map(describeProblem);
  return { settings: lines.length === 0 ? parsed.data : undefined, problems: lines };
}

function* checkPlan(config: PlanReferences, settings: PlanSettings): Iterable<ConfigProblem> {
  yield* checkGroups(config, settings, []);
  if ("decider" in settings && settings.decider !== "local" && !config.deciders[settings.decider]) {
    const known = ["local", ...Object.keys(config.deciders)];
    yield { path: ["decider"], message: unknownName("decider", settings.decider, known) };
  }
  if ("decider" in settings) yield* checkShadows(config, settings);
  if (settings.mode !== "categories") return;
  const { categories, default: fallback } = settings;
  if (!categories[fallback]) {
    yield { path: ["default"], message: unknownName("category", fallback, Object.keys(categories)) };
  }
  for (const [id, category] of Object.entries(categories)) yield* checkGroups(config, category, ["categories", id]);
}

function* checkShadows(
  config: PlanReferences,
  settings: Extract<PlanSettings, { decider: string }>,
): Iterable<ConfigProblem> {
  const categories = settings.mode === "categories" ? Object.values(settings.categories) : [settings];
  if (settings.shadow && !categories.some(({ primary }) => primary)) {
    yield { path: ["shadow"], message: 'compares two groups, and no category has a "primary" one' };
  }
  const candidates = categories.flatMap(({ regular, primary = [] }) => [...regular, ...primary]);
  yield* checkProof(
    config,
    settings,
    candidates.map(({ model }) => model),
  );
}

const GROUP_KEYS = ["candidates", "free", "regular", "primary"] as const;

function* checkGroups(
  config: PlanReferences,
  groups: { mode?: string } & { [Key in (typeof GROUP_KEYS)[number]]?: Group },
  path: readonly string[],
): Iterable<ConfigProblem> {
  for (const key of GROUP_KEYS) {
    for (const [index, { model, reasoning }] of (groups[key] ?? []).entries()) {
      const first = groups[key]?.findIndex((other) => other.model === model && other.reasoning === reasoning);
      const message = first === index ? modelProblem(config, model) : `"${model}" is already in this group`;
      if (message) yield { path: [...path, key, index], message };
    }
  }
}
