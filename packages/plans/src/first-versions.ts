import type { ServiceContext } from "@turnpike/service";
import { draftOf } from "./draft.ts";
import { modelProblems, publishable } from "./editor.ts";
import type { PlanStore } from "./store.ts";

/** Publishes a plan of the config file unless it has an active version. Replicas may call it together. */
export async function publishFirstVersion(context: ServiceContext, store: PlanStore, name: string): Promise<void> {
  const config = context.config();
  for (let history = store.history(name); !history.active && config.plans[name]; history = store.history(name)) {
    const draft = await draftOf(name, config, { ...history, saved: undefined });
    const value = { ...publishable({ name, draft }), number: history.versions.length + 1, timeMs: Date.now() };
    if (await store.append(name, history, { $case: "published", value })) {
      context.logger.info(
        `Published plan "${name}" as version ${value.number}. Later edits wait for ${command(name)}.`,
      );
    }
  }
}

/** Publishes the config file's new plans, and says where the file and the active versions have drifted apart. */
export async function adoptConfigPlans(context: ServiceContext, store: PlanStore): Promise<void> {
  const { logger } = context;
  const config = context.config();
  for (const name of new Set([...Object.keys(config.plans), ...store.names()])) {
    await publishFirstVersion(context, store, name);
    const history = store.history(name);
    const draft = await draftOf(name, config, { ...history, saved: undefined });
    const running = `Plan "${name}" runs as version ${history.active?.number}`;
    if (draft?.changes.length) logger.warn(`${running}. The config file's edits wait for ${command(name)}.`);
    for (const problem of draft?.problems ?? []) logger.warn(`${running}. Its draft is not valid: ${problem}`);
    for (const problem of modelProblems(config, history.active?.plan)) logger.warn(`${running}, with ${problem}`);
    if (!draft && history.active?.source === "file") {
      logger.warn(`${running}, although the config file does not have it. "turnpike plan retire ${name}" ends it.`);
    }
  }
}

function command(name: string): string {
  return `"turnpike plan publish ${name}"`;
}
