import type { Failure } from "@turnpike/contracts/attempt";
import { Catalog } from "@turnpike/contracts/catalog";
import { describeError } from "@turnpike/contracts/error";
import type { ServiceContext } from "@turnpike/service-kit";
import { CATALOG, needsCatalog } from "@turnpike/tools";

const REFRESH_MS = 10_000;
/** How long a turn waits for a tool-executor that is not there, when nothing is known of its agent yet. */
const TIMEOUT_MS = 30_000;
/** Long enough for the turns that waited to hear of a failure. Later ones ask again. */
const FAILURE_MS = 1000;

/**
 * What tool-executor says of the agents that have MCP tools, persona files or skills. It is fetched at the start and
 * refreshed in the background, so a turn does no I/O for it, and the last one stands while tool-executor is down.
 */
export class Catalogs {
  readonly #context: ServiceContext;
  readonly #known = new Map<string, Catalog>();
  readonly #failures = new Map<string, Failure>();
  readonly #loading = new Map<string, Promise<void>>();
  readonly #closed = new AbortController();
  readonly #timer: NodeJS.Timeout;

  constructor(context: ServiceContext) {
    this.#context = context;
    const refresh = () => {
      const config = context.config();
      for (const [id, agent] of Object.entries(config.agents)) {
        if (needsCatalog(agent, config)) void this.#load(id);
        else this.#known.delete(id);
      }
    };
    this.#timer = setInterval(refresh, REFRESH_MS);
    refresh();
  }

  /** It stays the same object for as long as its content does. */
  get(agent: string): Catalog | Failure | undefined {
    return this.#known.get(agent) ?? this.#failures.get(agent);
  }

  /** Undefined unless the agent needs a catalog and `get` has no answer yet. Resolves when it has. */
  awaited(agentId: string): Promise<void> | undefined {
    const config = this.#context.config();
    const agent = config.agents[agentId];
    return agent && !this.get(agentId) && needsCatalog(agent, config) ? this.#load(agentId) : undefined;
  }

  close(): void {
    clearInterval(this.#timer);
    this.#closed.abort();
  }

  #load(agent: string): Promise<void> {
    const loading = this.#loading.get(agent) ?? this.#fetch(agent).finally(() => this.#loading.delete(agent));
    this.#loading.set(agent, loading);
    return loading;
  }

  async #fetch(agent: string): Promise<void> {
    const { bus, logger } = this.#context;
    const { signal } = this.#closed;
    const before = this.#known.get(agent);
    try {
      const answer = await bus.rpc.call(CATALOG, { agent }, { signal, timeoutMs: TIMEOUT_MS });
      const catalog = withKnownTools(answer, before);
      if (JSON.stringify(catalog) !== JSON.stringify(before)) this.#known.set(agent, catalog);
    } catch (error) {
      const message = `The tools and files of agent ${agent} cannot be loaded: ${describeError(error)}`;
      if (!signal.aborted) logger.warn(message);
      this.#failures.set(agent, { code: "catalog_unavailable", message });
      setTimeout(() => this.#failures.delete(agent), FAILURE_MS).unref();
    }
  }
}

/** A replica that has never reached a server must not take away the tools that another has listed. */
function withKnownTools({ tools, instructions, unreachable }: Catalog, before: Catalog | undefined): Catalog {
  const kept = before?.tools.filter(({ server }) => unreachable.includes(server)) ?? [];
  const byServer = [...tools, ...kept].sort((a, b) => Number(a.server > b.server) - Number(a.server < b.server));
  return Catalog.create({ tools: byServer, instructions });
}
