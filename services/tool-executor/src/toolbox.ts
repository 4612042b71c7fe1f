import { instructionsFrom, type SourceFile, setupOf, storedFiles } from "@turnpike/agents";
import { type Agent, agentDefaults, type McpServer, mask, matchesTool, unknownName } from "@turnpike/config";
import type { Catalog, CatalogRequest } from "@turnpike/contracts/catalog";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Address } from "@turnpike/nats";
import type { ServiceContext } from "@turnpike/service-kit";
import { builtInToolsOf, readResult, serverOf, serversOf, type Tool, unknownTools } from "@turnpike/tools";
import type { McpToolServer } from "@turnpike/tools/mcp";
import { sandboxProblems } from "./sandbox-check.ts";

const REPORT_AGAIN_MS = 10 * 60_000;

/**
 * Provides each agent's tools on this replica, and the instructions that its persona and skill files add to its prompt.
 */
export class Toolbox {
  readonly #context: ServiceContext;
  readonly #servers = new Map<string, { settings: string; server: Promise<McpToolServer> }>();
  readonly #reported = new Set<string>();

  constructor(context: ServiceContext) {
    this.#context = context;
  }

  /**
   * Checks the agents' setup, and fails if an agent's files are missing. It starts MCP servers without waiting for
   * them.
   */
  async open(): Promise<void> {
    const agents = Object.entries(this.#context.config().agents);
    await Promise.all(agents.map(([, agent]) => this.#filesOf(agent)));
    for (const [id, agent] of agents) void this.#checkNames(id, agent);
    for (const problem of await sandboxProblems(this.#context.config())) this.#report(problem);
  }

  /** Finds a tool. It throws unless the agent is allowed to use the tool, whatever turn-runner has asked for. */
  async find(agent: Agent, name: string, address: Address): Promise<Tool> {
    const config = this.#context.config();
    const server = serverOf(name) ?? "";
    const settings = matchesTool(agent.tools.allow, name) ? config.mcpServers[server] : undefined;
    const tool = settings
      ? await (await this.#server(server, settings)).find(name, address)
      : [...builtInToolsOf(agent, config), readResult].find(({ definition }) => definition.name === name);
    if (!tool) throw new Error(`This agent has no tool named ${JSON.stringify(name)}.`);
    return tool;
  }

  async catalog({ agent: agentId, allow }: CatalogRequest): Promise<Catalog> {
    const { agents, tools: shared } = this.#context.config();
    const agent = agentId ? agents[agentId] : { ...agentDefaults, tools: { ...agentDefaults.tools, allow } };
    if (!agent)
      throw new TurnpikeError("not_found", "unknown_agent", `tool-executor's config has no agent ${agentId}.`);
    const [files, listings] = await Promise.all([this.#filesOf(agent), this.#listings(agent)]);
    const tools = listings.flatMap(({ server, tools = [] }) =>
      tools.map(({ definition, readOnly }) => ({ definition, readOnly, server })),
    );
    const allowed = tools.filter(({ definition }) => matchesTool(agent.tools.allow, definition.name));
    const ofServers = listings
      .filter(({ server }) => allowed.some((tool) => tool.server === server))
      .map((listing) => mask(listing.instructions, shared.mask));
    return {
      instructions: [instructionsFrom(files), ...ofServers].filter(Boolean).join("\n\n"),
      files: storedFiles(files, shared.mask),
      setup: setupOf(agent),
      tools: allowed,
      unreachable: listings.flatMap(({ server, tools }) => (tools ? [] : [server])),
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#servers.values()].map(async ({ server }) => (await server).close()));
  }

  /**
   * Warns of unknown tool names. A misspelt one would silently withhold a tool or, worse, let it run without approval.
   */
  async #checkNames(id: string, agent: Agent): Promise<void> {
    const problems = unknownTools(agent, this.#context.config());
    for (const { server, tools } of await this.#listings(agent)) {
      const names = tools?.map(({ definition }) => definition.name);
      for (const pattern of [...agent.tools.allow, ...agent.tools.ask]) {
        if (!names || serverOf(pattern) !== server || names.some((name) => matchesTool([pattern], name))) continue;
        problems.push(unknownName("tool", pattern, names));
      }
    }
    for (const problem of problems) this.#report(`agents.${id}.tools: ${problem}`);
  }

  async #filesOf(agent: Agent): Promise<SourceFile[]> {
    if (agent.persona.length + agent.skills.length === 0) return [];
    return (await import("@turnpike/tools/instructions")).filesOf(agent, this.#report);
  }

  #listings(agent: Agent): Promise<{ server: string; tools: Tool[] | undefined; instructions: string }[]> {
    const config = this.#context.config();
    const used = serversOf(agent, config);
    const listings = Object.entries(config.mcpServers)
      .filter(([server]) => used.includes(server))
      .map(async ([server, settings]) => {
        const opened = await this.#server(server, settings);
        return { server, tools: await opened.list(), instructions: opened.instructions() };
      });
    return Promise.all(listings);
  }

  /** Returns an MCP server, which is restarted if its settings have changed. */
  #server(name: string, settings: McpServer): Promise<McpToolServer> {
    const known = this.#servers.get(name);
    const written = JSON.stringify(settings);
    if (known?.settings === written) return known.server;
    void known?.server.then((old) => old.close());
    // Tools are listed over this tenant's connection. Most installations have one tenant, and so need no second one.
    const tenant = Object.values(this.#context.config().keys)[0]?.tenant ?? "default";
    const server = import("@turnpike/tools/mcp").then(
      ({ McpToolServer }) => new McpToolServer(name, settings, tenant, this.#report),
    );
    this.#servers.set(name, { settings: written, server });
    return server;
  }

  /** Logs a problem, but not again for a while, because catalogs are requested repeatedly. */
  #report = (problem: string): void => {
    if (this.#reported.has(problem)) return;
    this.#reported.add(problem);
    setTimeout(() => this.#reported.delete(problem), REPORT_AGAIN_MS).unref();
    this.#context.logger.warn(mask(problem, this.#context.config().tools.mask));
  };
}
