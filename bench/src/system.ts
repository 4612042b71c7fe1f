import type { Client } from "./driver.ts";
import type { Options } from "./options.ts";
import type { Rig } from "./rig.ts";
import type { Workload } from "./workloads.ts";

export type Setting = {
  rig: Rig;
  workload: Workload;
  /** The origin of the scripted model. */
  modelOrigin: string;
  options: Options;
  /** Where to write CPU profiles, if they are wanted. */
  profileDir: string | undefined;
};

export type Running = {
  client: Client;
  /** Resolves once the work that follows the replies so far, such as projecting them, is done. */
  settle?(): Promise<void>;
};

export type System = {
  name: string;
  /** Whether it hosts agents, is a gateway, or both. */
  serves: ("turns" | "gateway")[];
  /** Installs what it needs, and returns the versions to report. */
  prepare(): Promise<Record<string, string>>;
  /** Starts it afresh, with no data. */
  start(setting: Setting): Promise<Running>;
};

/** The system prompt of every hosted agent. */
export const prompt = "You help our customers.";
