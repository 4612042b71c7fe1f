import type { z } from "zod";
import { checkAllowances } from "./allowance.ts";
import { agents, checkAgents } from "./sections/agents.ts";
import { bindings, checkBindings, identities } from "./sections/bindings.ts";
import { channels, checkChannels, transcription } from "./sections/channels.ts";
import { checkChecks } from "./sections/checks.ts";
import { checkEmbeddings, embeddings } from "./sections/embeddings.ts";
import { checkGateway, gateway } from "./sections/gateway.ts";
import { checkHooks, hooks } from "./sections/hooks.ts";
import { checkKeys, keys } from "./sections/keys.ts";
import { checkKnowledge, knowledge } from "./sections/knowledge.ts";
import { limits, tenants } from "./sections/limits.ts";
import { checkMcpServers, mcpServers } from "./sections/mcp-servers.ts";
import { checkPlans, deciders, plans } from "./sections/plans.ts";
import { providers } from "./sections/providers.ts";
import { runtime } from "./sections/runtime.ts";
import { checkSearch, search } from "./sections/search.ts";
import { checkSignIn, serviceAccounts, signIn } from "./sections/sign-in.ts";
import { tools } from "./sections/tools.ts";
import { checkWorkers, workers } from "./sections/workers.ts";
import { type ConfigProblem, section } from "./shapes.ts";

export const schema = section({
  keys,
  signIn,
  serviceAccounts,
  limits,
  tenants,
  providers,
  deciders,
  plans,
  gateway,
  embeddings,
  tools,
  search,
  mcpServers,
  knowledge,
  agents,
  workers,
  hooks,
  bindings,
  identities,
  channels,
  transcription,
  runtime,
});

export type Config = z.output<typeof schema>;
/** A config as it is written, before defaults. */
export type ConfigInput = z.input<typeof schema>;

export function crossCheck(config: Config): ConfigProblem[] {
  return [
    checkKeys,
    checkSignIn,
    checkPlans,
    checkGateway,
    checkEmbeddings,
    checkMcpServers,
    checkAgents,
    checkKnowledge,
    checkSearch,
    checkWorkers,
    checkChecks,
    checkHooks,
    checkAllowances,
    checkBindings,
    checkChannels,
  ].flatMap((check) => [...check(config)]);
}
