import { z } from "zod";
import { type ConfigProblem, count, section, serviceEndpoint } from "../shapes.ts";
import { shadowBudget } from "./limits.ts";
import { modelProblem, type Providers } from "./providers.ts";

const judge = section({
  model: z.string().max(512).optional(),
  reasoning: z.string().min(1).max(32).optional(),
  ...serviceEndpoint,
  url: serviceEndpoint.url.optional(),
  timeoutMs: count.max(3_600_000).default(120_000),
});

const shadow = section(
  {
    rate: z
      .number("expected a number, such as 0.1 for a tenth")
      .gt(0, 'expected a share above 0; to stop shadows, remove "shadow"')
      .max(1, "expected a share of at most 1, such as 0.1 for a tenth")
      .default(0.1),
    judge: z
      .custom<z.input<typeof judge>>(
        (value) => typeof value === "object" && value !== null && !Array.isArray(value),
        'shadows need a judge: { model: "provider/model" } or { url }',
      )
      .pipe(judge),
    budget: shadowBudget.optional(),
  },
  { example: '{ rate: 0.1, judge: { model: "provider/model" } }' },
);

const SHARE = "expected a share between 0 and 1, such as 0.05 for five points";
const autopilot = section({ maxLoss: z.number(SHARE).gt(0, SHARE).lt(1, SHARE) }, { example: "{ maxLoss: 0.05 }" });

/** The settings with which a plan measures its loss against the primary group, and acts on it. */
export const proofSettings = { shadow: shadow.optional(), autopilot: autopilot.optional() };

/** Hints for a section in which those settings cannot be. `why` follows the setting's name. */
export function withoutProof(why: string) {
  return { misplaced: new Map(Object.keys(proofSettings).map((key) => [key, `"${key}" ${why}.`])) };
}

/** `models` are the plan's candidates, as "provider/model". */
export function* checkProof(
  config: { providers: Providers },
  settings: { shadow?: z.output<typeof shadow>; autopilot?: z.output<typeof autopilot> },
  models: readonly string[],
): Iterable<ConfigProblem> {
  if (settings.autopilot && !settings.shadow) {
    yield { path: ["autopilot"], message: 'needs "shadow", because it acts on the verdicts of shadow runs' };
  }
  if (!settings.shadow) return;
  const path = ["shadow", "judge"];
  const { judge } = settings.shadow;
  const { model, url } = judge;
  if ((model === undefined) === (url === undefined)) {
    yield { path, message: 'give either "model" or "url"' };
    return;
  }
  for (const key of url ? (["reasoning"] as const) : (["apiKey", "headers"] as const)) {
    if (judge[key] !== undefined)
      yield { path: [...path, key], message: `is only for a judge with a "${url ? "model" : "url"}"` };
  }
  const message = model !== undefined && (modelProblem(config, model) ?? partialityOf(model, models));
  if (message) yield { path: [...path, "model"], message };
}

function partialityOf(judge: string, models: readonly string[]): string | undefined {
  const same = models.includes(judge) ? judge : models.find((model) => baseModelName(model) === baseModelName(judge));
  if (!same) return undefined;
  const what = same === judge ? "one of the plan's models" : `the same model as the plan's "${same}"`;
  return `"${judge}" is ${what}, and a model favours its own answers; choose another judge`;
}

/**
 * What is left of a model's name without its provider, its maker, its date and its variant. Resellers spell one model
 * in many ways: "claude-sonnet-4-5-20250929", "anthropic/claude-sonnet-4.5:beta", "us.anthropic.claude-sonnet-4-5-v1:0".
 */
export function baseModelName(model: string): string {
  return model
    .slice(model.lastIndexOf("/") + 1)
    .toLowerCase()
    .replace(/^([a-z]+\.){1,2}(?=[a-z])/, "")
    .replace(/(-v\d+:\d+|@.*|:(latest|free|beta|nitro|floor|online|thinking|extended|exacto))$/, "")
    .replace(/-(latest|\d{4}-?\d\d-?\d\d)$/, "")
    .replace(/[._:]/g, "-");
}
