import type { Connection } from "@turnpike/client";
import { unknownName } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { Argument, type Command } from "commander";
import { connection } from "../connection.ts";
import { type JsonOption, note, print, withJson } from "../output.ts";

/** An entry of `/v1/models`. The limits are absent when they are not known for any of the plan's models. */
interface Plan {
  readonly id: string;
  readonly context_window?: number;
  readonly max_tokens?: number;
}

/** A smaller context window gets a warning, because a coding agent's own prompt and tools take about 20,000 tokens. */
const CRAMPED_WINDOW = 64_000;

/**
 * The share of the window at which Codex compacts. Late in a thread, Codex no longer recovers from an overflow by
 * compacting, so it has to compact well before the window is full.
 */
const COMPACT_AT = 0.8;

export function define(command: Command): Command {
  return withJson(command)
    .addArgument(new Argument("<client>").choices(["claude-code", "codex"]))
    .option("--plan <name>", 'the plan (default: the only one, or "auto")')
    .action(connect);
}

async function connect(client: string, options: JsonOption & { plan?: string }): Promise<void> {
  const { url, key } = connection();
  const server = { url: url.replace(/\/+$/, ""), key: typeof key === "string" ? key : await key() };
  if (typeof key !== "string") {
    note("These settings hold a token that ends within an hour. docs/sign-in.md shows how a client renews its own.");
  }
  const plan = choose(await plansAt(server), options.plan);
  const window = plan.context_window;
  if (!window) note(`No model of plan "${plan.id}" has a known window. Give their contextWindow in the config.`);
  else if (window < CRAMPED_WINDOW)
    note(`The smallest window in plan "${plan.id}" is ${window} tokens, so expect frequent compaction.`);
  if (client === "codex") {
    const config = codexConfig(server, plan);
    note("Put this at the top of ~/.codex/config.toml, and set TURNPIKE_KEY when you run codex.");
    return print(options, { config, env: { TURNPIKE_KEY: server.key } }, () => config);
  }
  const env = claudeCodeEnvironment(server, plan);
  const lines = Object.entries(env).map(([name, value]) => `export ${name}='${value.replaceAll("'", "'\\''")}'`);
  print(options, { env }, () => lines.join("\n"));
}

async function plansAt({ url, key }: Connection): Promise<Plan[]> {
  const response = await fetch(`${url}/v1/models`, { headers: { authorization: `Bearer ${key}` } }).catch((cause) => {
    throw new TurnpikeError("unavailable", "unreachable", `Cannot reach Turnpike at ${url}.`, { cause });
  });
  const { data, error } = (await response.json().catch(() => ({}))) as { data?: Plan[]; error?: Error };
  if (!data) throw new TurnpikeError("unavailable", "no_models", error?.message ?? `${url} does not list any models.`);
  return data.filter(({ id }) => !id.startsWith("agent/"));
}

function choose(plans: readonly Plan[], name: string | undefined): Plan {
  const names = plans.map(({ id }) => id);
  const plan = !name && plans.length === 1 ? plans[0] : plans.find(({ id }) => id === (name ?? "auto"));
  if (plan) return plan;
  const unnamed = plans.length > 0 ? `Choose one with --plan: ${names.join(", ")}.` : "No plan is published.";
  throw new TurnpikeError("not_found", "unknown_plan", name ? unknownName("plan", name, names) : unnamed);
}

function claudeCodeEnvironment({ url, key }: Connection, plan: Plan): Record<string, string> {
  return {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_AUTH_TOKEN: key,
    ANTHROPIC_MODEL: plan.id,
    // Claude Code's sub-agents and side calls ask for a model by family, so every family is mapped to the plan.
    ANTHROPIC_DEFAULT_OPUS_MODEL: plan.id,
    ANTHROPIC_DEFAULT_SONNET_MODEL: plan.id,
    ANTHROPIC_DEFAULT_HAIKU_MODEL: plan.id,
    CLAUDE_CODE_GATEWAY_HINT_HEADERS: "1",
    // Without these limits, Claude Code assumes that an unknown model has a window of a million tokens.
    ...(plan.context_window && {
      CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(plan.context_window),
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(plan.max_tokens),
    }),
  };
}

function codexConfig({ url }: Connection, { id, context_window: window, max_tokens: reserve = 0 }: Plan): string {
  const limits = window
    ? [
        `model_context_window = ${window}`,
        `model_auto_compact_token_limit = ${Math.floor(COMPACT_AT * (window - reserve))}`,
      ]
    : [];
  return [
    `model = ${JSON.stringify(id)}`,
    'model_provider = "turnpike"',
    ...limits,
    "# Only a Responses provider can search the web, so offering it would rule out every other candidate.",
    'web_search = "disabled"',
    "",
    "[model_providers.turnpike]",
    'name = "Turnpike"',
    `base_url = ${JSON.stringify(`${url}/v1`)}`,
    'env_key = "TURNPIKE_KEY"',
    'wire_api = "responses"',
  ].join("\n");
}
