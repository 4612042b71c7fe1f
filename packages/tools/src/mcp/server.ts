import type { Tool as ListedTool } from "@modelcontextprotocol/client";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { backoffDelayMs, lazy } from "@turnpike/concurrency";
import { type McpServer, matchesTool } from "@turnpike/config";
import { describeError } from "@turnpike/contracts/error";
import { type Address, addressKey } from "@turnpike/nats";
import { toolJobId, UNKNOWN_OUTCOME } from "@turnpike/session";
import { invalidArguments, type Output, type Tool, type ToolContext } from "../tool.ts";
import { ConnectionLost } from "./connection.ts";
import { outputOf } from "./content.ts";
import { Pool } from "./pool.ts";

/** The backoff between attempts to list the tools of a server that is down. */
const RELIST_BACKOFF = { initialDelayMs: 1000, maxDelayMs: 60_000 };

/** Exposes the tools of one configured MCP server. */
export class McpToolServer {
  readonly #name: string;
  readonly #settings: McpServer;
  readonly #pool: Pool;
  /** The pool owner whose connection is used to list the tools. */
  readonly #lister: string;
  readonly #tools = new WeakMap<ListedTool, Tool>();
  #listed: readonly ListedTool[] | undefined;
  readonly #firstListing = lazy(() => this.#relist());
  #triedAt = 0;
  #failures = 0;
  #pauseMs = 0;

  constructor(name: string, settings: McpServer, tenant: string, onProblem: (problem: string) => void) {
    this.#name = name;
    this.#settings = settings;
    this.#pool = new Pool(settings, (problem) => onProblem(`The MCP server ${name} cannot be reached: ${problem}`));
    this.#lister = tenant;
  }

  /**
   * The most recently listed tools, in a fixed order. Only the first listing is awaited. A server that has gone down
   * keeps its tools, so that prompts stay the same.
   */
  async list(): Promise<Tool[] | undefined> {
    await this.#firstListing();
    const connection = this.#pool.opened(this.#lister);
    if (connection) this.#listed = connection.tools;
    else if (performance.now() - this.#triedAt > this.#pauseMs) void this.#relist();
    const callable = this.#listed?.filter(({ execution }) => execution?.taskSupport !== "required");
    return callable?.sort((a, b) => (a.name < b.name ? -1 : 1)).map((listed) => this.#toolOf(listed));
  }

  /**
   * Finds a tool, connecting if needed, so that a server that is down is noticed before the call's start is recorded.
   */
  async find(name: string, address: Address): Promise<Tool | undefined> {
    const { tools } = await this.#pool.use(this.#ownerOf(address), async (open) => open).catch(this.#unreachable);
    const listed = tools.find((tool) => `${this.#name}__${tool.name}` === name);
    return listed && this.#toolOf(listed);
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  async #relist(): Promise<void> {
    this.#triedAt = performance.now();
    try {
      this.#listed = await this.#pool.use(this.#lister, async ({ tools }) => tools);
      this.#failures = this.#pauseMs = 0;
    } catch {
      // The pool has already reported the error.
      this.#pauseMs = backoffDelayMs(this.#failures++, RELIST_BACKOFF);
    }
  }

  #ownerOf(address: Address): string {
    return this.#settings.per === "session" ? addressKey(address) : address.tenant;
  }

  #toolOf(listed: ListedTool): Tool {
    const known = this.#tools.get(listed);
    if (known) return known;
    const { name, description, title, inputSchema, annotations } = listed;
    const { $schema: _, ...parameters } = inputSchema;
    const fullName = `${this.#name}__${name}`;
    const readOnly = annotations?.readOnlyHint === true;
    const isNamed = [name, fullName].some((each) => matchesTool(this.#settings.repeatable, each));
    const repeatable = readOnly || annotations?.idempotentHint === true || isNamed;
    let faultsOf: ReturnType<typeof validatorOf> | undefined;
    const tool: Tool = {
      definition: { name: fullName, description: description ?? title ?? "", parameters: JSON.stringify(parameters) },
      readOnly,
      local: false,
      repeatable,
      prepare: (input, context) => {
        faultsOf ??= validatorOf(inputSchema);
        const faults = faultsOf(input);
        if (faults) throw invalidArguments(faults);
        return () => this.#call(name, input, repeatable, context);
      },
    };
    this.#tools.set(listed, tool);
    return tool;
  }

  /** Calls a tool. After a lost connection it retries once, provided that this cannot repeat a side effect. */
  async #call(name: string, input: object, repeatable: boolean, context: ToolContext): Promise<Output> {
    const { address, job, signal } = context;
    const _meta = {
      "turnpike/tenant": address.tenant,
      "turnpike/session": address.sessionId,
      "turnpike/call": toolJobId(job),
    };
    const request = { name, arguments: { ...input }, _meta };
    const send = () => this.#pool.use(this.#ownerOf(address), (connection) => connection.call(request, signal));
    try {
      const result = await send().catch((error: unknown) => {
        if (error instanceof ConnectionLost && (repeatable || !error.mayHaveRun)) return send();
        throw error;
      });
      return outputOf(result);
    } catch (cause) {
      const doubt = cause instanceof ConnectionLost && cause.mayHaveRun ? ` ${UNKNOWN_OUTCOME}` : "";
      throw new Error(`The call to the MCP server ${this.#name} failed: ${describeError(cause)}.${doubt}`, { cause });
    }
  }

  #unreachable = (cause: unknown): never => {
    const message = `The tool did not run, because the MCP server ${this.#name} cannot be reached`;
    throw new Error(`${message}: ${describeError(cause)}.`, { cause });
  };
}

/** Compiles an argument validator. If the schema cannot be compiled, validation is left to the server. */
function validatorOf(schema: ListedTool["inputSchema"]): (input: object) => string | undefined {
  try {
    const validate = new AjvJsonSchemaValidator().getValidator(schema as object);
    return (input) => validate(input).errorMessage;
  } catch {
    return () => undefined;
  }
}
