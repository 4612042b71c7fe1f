import { dirname } from "node:path";
import { type Config, loadConfig } from "@turnpike/config";
import { describeError } from "@turnpike/contracts/error";
import type { ServiceContext } from "@turnpike/service-kit";

/** Where the config comes from. Without a file, the running config holds the drafts. */
export interface ConfigSource extends Pick<ServiceContext, "config" | "service"> {
  readonly configFile?: string | undefined;
}

/**
 * Two versions of the config. Drafts are read from `written`, the file as it is now, and must be able to run on
 * `running`, the config that the services have loaded.
 */
export interface Configs {
  readonly running: Config;
  readonly written: Config;
  /** Why the file cannot be read. `written` is then the running config, so that a rollback still works. */
  readonly fault?: string;
  /** What the config's paths are relative to. */
  readonly folder: string;
}

export function runningConfigs({ config, configFile }: ConfigSource): Configs {
  const running = config();
  return { running, written: running, folder: configFile ? dirname(configFile) : "." };
}

export async function readConfigs(source: ConfigSource): Promise<Configs> {
  const configs = runningConfigs(source);
  if (!source.configFile) return configs;
  try {
    return { ...configs, written: await loadConfig(source.configFile, process.env, source.service) };
  } catch (error) {
    return { ...configs, fault: describeError(error) };
  }
}
