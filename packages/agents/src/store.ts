import { AgentEvent, type AgentVersion } from "@turnpike/contracts/agent";
import type { Kind, VersionStore } from "@turnpike/versions";

/** How many of an agent's newest versions keep their settings and files in memory. */
const WHOLE_VERSIONS = 2;

export const AGENTS: Kind<AgentVersion, AgentEvent> = {
  noun: "agent",
  codec: AgentEvent,
  nameOf: ({ agent }) => agent,
  eventOf: (agent, stored) => ({ ...stored, agent }),
  lighten: (earlier) =>
    earlier.map((version, at) => (at === earlier.length - WHOLE_VERSIONS ? withoutContent(version) : version)),
  isLight: ({ settings }) => settings === undefined,
  maxReloaded: 32,
};

/** The config file's agents by their ids, and tenants' own by their full names. */
export type AgentStore = VersionStore<AgentVersion, AgentEvent>;

export function withoutContent(version: AgentVersion): AgentVersion {
  return { ...version, settings: undefined, files: [] };
}
