import { compareAndSet } from "@turnpike/nats";
import type { ServiceContext } from "@turnpike/service-kit";
import { lastEdit, publishable } from "@turnpike/versions";
import { runningConfigs } from "./configs.ts";
import { draftOf } from "./draft.ts";
import { unmetNeeds } from "./needs.ts";
import type { PlanStore } from "./store.ts";

/** Publishes a plan of the config unless it has an active version. Replicas may call it together. */
export async function publishFirstVersion(context: ServiceContext, store: PlanStore, name: string): Promise<void> {
  const configs = runningConfigs(context);
  if (!configs.running.plans[name]) return;
  const { previous, written } = await compareAndSet(store.entry(name), async (history) => {
    if (history.active) return undefined;
    const draft = await draftOf(name, configs, { ...history, saved: undefined });
    const value = { ...publishable("plan", name, draft), number: history.versions.length + 1, timeMs: Date.now() };
    return { $case: "published", value } as const;
  });
  if (!written) return;
  const version = previous.versions.length + 1;
  context.logger.warn(`Published plan "${name}" as version ${version}. Later edits wait for ${command(name)}.`);
}

/** Publishes the config's new plans, and says where the config and the active versions have drifted apart. */
export async function adoptConfigPlans(context: ServiceContext, store: PlanStore): Promise<void> {
  const { logger } = context;
  const configs = runningConfigs(context);
  for (const name of new Set([...Object.keys(configs.running.plans), ...store.names()])) {
    await publishFirstVersion(context, store, name);
    const history = store.history(name);
    const { active } = history;
    const draft = await draftOf(name, configs, { ...history, saved: undefined });
    const runs = `Plan "${name}" runs as version ${active?.number}`;
    if (draft?.changes.length) logger.warn(`${runs}. The config file's edits wait for ${command(name)}.`);
    for (const problem of draft?.problems ?? []) logger.warn(`${runs}. Its draft is not valid: ${problem}`);
    for (const need of unmetNeeds(configs.running, active?.plan)) logger.warn(`${runs}, but the config has ${need}`);
    if (!draft && active && lastEdit(history.versions)?.source === "file") {
      logger.warn(`${runs}, although the config file does not have it. "turnpike plan retire ${name}" ends it.`);
    }
  }
}

function command(name: string): string {
  return `"turnpike plan publish ${name}"`;
}
