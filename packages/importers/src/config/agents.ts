import type { Conversion } from "./conversion.ts";
import type { Setting } from "./setting.ts";

const QUEUE_MODES: readonly unknown[] = ["steer", "followup", "collect", "interrupt"];

/**
 * Converts the agents in `agents.entries` and the older `agents.list`. With neither, OpenClaw has one agent, "main".
 */
export function convertAgents(root: Setting, conversion: Conversion): void {
  const agents = root.at("agents");
  const defaults = agents.at("defaults");
  const list = agents.at("list").children();
  const sources = new Map([
    ...list.map((source) => [String(source.at("id").take()), source] as const),
    ...agents
      .at("entries")
      .children()
      .map((source) => [source.key, source] as const),
  ]);
  if (sources.size === 0) sources.set("main", agents.at("entries").at("main"));

  const all = [...sources.values()];
  const marked = all.filter((source) => source.at("default").take() === true);
  const defaultAgent = marked[0] ?? list[0] ?? (all.length === 1 ? all[0] : undefined);
  const resolve = aliasResolver(defaults);

  for (const [id, source] of sources) {
    // An agent that names its own model does not inherit the default fallbacks.
    const chosen = [source, defaults].map((each) => candidatesOf(each.at("model")).map(resolve));
    const candidates = [...new Set(chosen.find((models) => models.length > 0))];
    if (candidates.length === 0) {
      conversion.refuse(source, "it names no model, and Turnpike has no default one");
      continue;
    }
    const hasFallbacks = candidates.length > 1;
    const { plans, agents: carried } = conversion.config;
    const agent = {
      ...(hasFallbacks ? { plan: id } : { model: candidates[0] }),
      default: source === defaultAgent || undefined,
      queue: queueOf(root.at("messages").at("queue")),
    };
    const isCarried = conversion.offer(source, {
      plans: hasFallbacks ? { ...plans, [id]: { mode: "fixed", candidates } } : plans,
      agents: { ...carried, [id]: agent },
    });

    const summariser = defaults.at("compaction").at("model");
    if (isCarried && summariser.value !== undefined) {
      const compaction = { model: resolve(summariser.take()) };
      conversion.offer(summariser, { agents: { ...carried, [id]: { ...agent, compaction } } });
    }
  }
}

/** Lists the models of a model setting, which is either "provider/model" or `{ primary, fallbacks }`. */
function candidatesOf(model: Setting): unknown[] {
  if (typeof model.value === "string") return [model.take()];
  if (model.at("primary").value === undefined) return [];
  return [model.at("primary"), ...model.at("fallbacks").children()].map((each) => each.take());
}

function aliasResolver(defaults: Setting): (model: unknown) => unknown {
  const models = defaults.at("models").children();
  return (model) => models.find((each) => each.at("alias").value === model)?.key ?? model;
}

function queueOf(source: Setting): object | undefined {
  const mode = QUEUE_MODES.includes(source.at("mode").value) ? source.at("mode").take() : undefined;
  const maxMessages = source.at("cap").take();
  return (mode ?? maxMessages) ? { mode, maxMessages } : undefined;
}
