import type { Agent, Config } from "@turnpike/config";
import type { ToolDefinition, ToolResult } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import type { ToolJob } from "@turnpike/contracts/work";
import type { Bus } from "@turnpike/event-store";
import type { Knowledge } from "@turnpike/knowledge";
import type { Address } from "@turnpike/nats";
import type { ServiceContext } from "@turnpike/service-kit";
import { z } from "zod";

/** Everything that a tool call can access. The session comes from the job's subject, never from the model. */
export interface ToolContext extends Pick<ServiceContext, "agents" | "ledger" | "logger"> {
  readonly address: Address;
  /** Its `labels` hold the end user of the turn, and the session's tags. */
  readonly job: ToolJob;
  readonly agent: Agent;
  readonly config: Config;
  readonly bus: Bus;
  readonly knowledge: () => Promise<Knowledge>;
  /** Aborts when the turn is stopped, or shortly before the deadline. */
  readonly signal: AbortSignal;
  /** Registers a function that returns the partial output to show the model if the call times out. */
  onTimeout(outputSoFar: () => string): void;
}

export type Output = Omit<ToolResult, "callId">;

export interface Tool {
  readonly definition: ToolDefinition;
  /** The tool changes nothing, so it may run concurrently with other read-only calls. */
  readonly readOnly: boolean;
  /** The tool is read-only and cannot be observed outside Turnpike. Only such a call may run before it is logged. */
  readonly local: boolean;
  /** The tool may safely run again after a crash. */
  readonly repeatable: boolean;
  /** Validates the arguments, and returns a function that runs the call. Nothing takes effect until that is called. */
  prepare(input: object, context: ToolContext): () => Promise<Output>;
}

interface BuiltIn<Shape extends z.ZodRawShape> extends Partial<Pick<Tool, "readOnly" | "local" | "repeatable">> {
  readonly name: string;
  readonly description: string;
  readonly parameters: Shape;
  /** Runs the tool. If it throws, the error's message is shown to the model. */
  run(input: z.output<z.ZodObject<Shape>>, context: ToolContext): Promise<string | Output>;
}

/** Defines a built-in tool. `name` is exposed separately, because reading `definition` builds a JSON schema. */
export function defineTool<Shape extends z.ZodRawShape>(builtIn: BuiltIn<Shape>): Tool & { readonly name: string } {
  const { name, description, readOnly = false, local = false, repeatable = readOnly } = builtIn;
  const schema = z.strictObject(builtIn.parameters);
  let definition: ToolDefinition | undefined;
  return {
    name,
    get definition() {
      definition ??= { name, description, parameters: jsonSchemaOf(schema) };
      return definition;
    },
    readOnly,
    local,
    repeatable,
    prepare(input, context) {
      // Some models write null for every argument that they leave out.
      const parsed = schema.safeParse(Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)));
      if (!parsed.success) {
        const faults = parsed.error.issues.map(({ path, message }) => [...path, message].join(": "));
        throw invalidArguments(faults.join("; "));
      }
      return async () => {
        const output = await builtIn.run(parsed.data, context);
        return typeof output === "string" ? textOutput(output, false) : output;
      };
    },
  };
}

export function textOutput(text: string, isError: boolean): Output {
  return { parts: [textPart(text)], isError };
}

export function invalidArguments(faults: string): Error {
  return new Error(`The arguments are not valid, so the tool did not run: ${faults}`);
}

/** Converts a schema to JSON Schema. It is sent with every request, so fields that tell a model nothing are dropped. */
function jsonSchemaOf(schema: z.ZodObject): string {
  return JSON.stringify(z.toJSONSchema(schema, { io: "input" }), (key, value) =>
    key === "$schema" || key === "additionalProperties" || value === Number.MAX_SAFE_INTEGER ? undefined : value,
  );
}
