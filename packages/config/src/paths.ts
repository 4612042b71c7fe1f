import { resolve } from "node:path";
import type { Config } from "./schema.ts";

/** Makes the config's paths absolute, relative to `folder`, so that they do not depend on the working directory. */
export function resolvePaths({ tools, mcpServers, knowledge, agents, serviceAccounts }: Config, folder: string): void {
  const absolute = (path: string) => resolve(folder, path);
  tools.workspaces &&= absolute(tools.workspaces);
  for (const server of Object.values(mcpServers)) if (server.command) server.cwd = absolute(server.cwd ?? ".");
  for (const base of Object.values(knowledge)) base.folder &&= absolute(base.folder);
  for (const account of Object.values(serviceAccounts)) {
    account.caFile &&= absolute(account.caFile);
    account.tokenFile &&= absolute(account.tokenFile);
  }
  for (const agent of Object.values(agents)) {
    agent.persona = agent.persona.map(absolute);
    agent.skills = agent.skills.map(absolute);
  }
}
