import { type Config, parsePlan } from "@turnpike/config";
import { describeError } from "@turnpike/contracts/error";
import { PlanVersion } from "@turnpike/contracts/plan";
import type { Draft } from "@turnpike/contracts/plan_service";
import { changesBetween } from "./changes.ts";
import { pinPlan } from "./pin.ts";
import { pinDecider } from "./pin-decider.ts";
import type { PlanHistory } from "./store.ts";

export interface PinnedDraft extends Draft {
  /** What publishing it would store. Absent while it has problems. */
  readonly version?: PlanVersion;
}

/** The draft that was saved over the API, or else the config file's plan, if there is either. */
export async function draftOf(name: string, config: Config, history: PlanHistory): Promise<PinnedDraft | undefined> {
  const { saved, active } = history;
  const settings = saved?.settings ?? config.plans[name];
  if (!settings) return undefined;
  const source = saved ? "api" : "file";
  const { pinned, problems } = await pin(config, settings);
  const changes = pinned ? changesBetween(active?.plan, pinned.plan) : [];
  // The file does not say which version it was written against, but it cannot hold what was done over the API.
  const stale = saved ? saved.baseVersion !== (active?.number ?? 0) : active?.source === "api" && changes.length > 0;
  return { source, settings, problems, changes, stale, version: pinned && { ...pinned, source } };
}

async function pin(config: Config, written: unknown): Promise<{ pinned?: PlanVersion; problems: string[] }> {
  const { settings, problems } = parsePlan(config, written);
  if (!settings) return { problems };
  if (!("decider" in settings)) return { pinned: PlanVersion.create({ plan: pinPlan(settings), settings }), problems };
  try {
    const decider = await pinDecider(settings.decider, config.deciders);
    return { pinned: PlanVersion.create({ plan: pinPlan(settings, decider), settings }), problems };
  } catch (error) {
    return { problems: [`deciders.${settings.decider}.file: ${describeError(error)}`] };
  }
}
