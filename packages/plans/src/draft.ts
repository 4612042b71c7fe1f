import { closedFieldsIn, OPEN_PLAN_FIELDS, type PlanSettings, parsePlan } from "@turnpike/config";
import { describeError } from "@turnpike/contracts/error";
import { ownerOf } from "@turnpike/contracts/owned-name";
import { Decider, PlanVersion } from "@turnpike/contracts/plan";
import { type Draft, lastEdit } from "@turnpike/versions";
import { planRefusals } from "./allowed.ts";
import type { Configs } from "./configs.ts";
import { unmetNeeds } from "./needs.ts";
import { pinPlan } from "./pin.ts";
import { pinDecider } from "./pin-decider.ts";
import { withoutSecrets } from "./secrets.ts";
import type { PlanHistory } from "./store.ts";
import { overActive } from "./tuning.ts";

/** The draft that was saved over the API, or else the config file's plan, if there is either. */
export async function draftOf(
  name: string,
  configs: Configs,
  history: PlanHistory,
): Promise<Draft<PlanVersion> | undefined> {
  const { saved, active, versions } = history;
  const inFile = configs.written.plans[name];
  const settings = saved?.settings ?? (inFile && withoutSecrets(inFile));
  if (!settings) return undefined;
  const source = saved ? "api" : "file";
  const { pinned, problems } =
    configs.fault && !saved ? { problems: [configs.fault] } : await pin(configs, settings, ownerOf(name));
  const { version, changes = [] } = pinned ? overActive({ ...pinned, source }, active, versions) : {};
  // Autopilot's moves make no draft stale, because a publish undoes no person's work by replacing them.
  const edit = active && lastEdit(versions);
  // The config file does not say which version its plan is based on. So its draft counts as stale if it differs from an
  // active version that was published over the API.
  const stale = saved ? saved.baseVersion < (edit?.number ?? 0) : edit?.source === "api" && changes.length > 0;
  return { source, settings, problems, changes, stale, version, pinned: pinned?.plan };
}

async function pin(
  configs: Configs,
  written: unknown,
  tenant: string | undefined,
): Promise<{ pinned?: PlanVersion; problems: string[] }> {
  const closed = tenant ? closedFieldsIn(written, OPEN_PLAN_FIELDS) : [];
  if (closed.length > 0) return { problems: closed };
  const refusalsOf = (settings: PlanSettings) => {
    const decider = "decider" in settings ? Decider.create({ name: settings.decider }) : undefined;
    return tenant ? planRefusals(configs.running, tenant, pinPlan(settings, decider)) : [];
  };
  const { settings, problems } = parsePlan(configs.written, written, refusalsOf);
  if (!settings) return { problems };
  const deciderName = "decider" in settings ? settings.decider : undefined;
  try {
    const plan = pinPlan(settings, deciderName ? await pinDecider(deciderName, configs) : undefined);
    const unmet = unmetNeeds(configs.running, plan).map((need) => `the running config has ${need}`);
    return {
      pinned: unmet.length === 0 ? PlanVersion.create({ plan, settings: withoutSecrets(settings) }) : undefined,
      problems: unmet,
    };
  } catch (error) {
    // The cause has a path of the host.
    return { problems: [`deciders.${deciderName}.file: ${tenant ? "it cannot be read" : describeError(error)}`] };
  }
}
