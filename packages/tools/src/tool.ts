import type { Agent, Config } from "@turnpike/config";
import type { ToolDefinition, ToolResult } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import type { ToolJob } from "@turnpike/contracts/work";
import type { Bus } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import { z } from "zod";

/** All that a call can reach. The session comes from the job's subject, never from the model. */
export interface ToolContext {
  readonly address: Address;
  readonly job: ToolJob;
  readonly agent: Agent;
  readonly config: Config;
  readonly bus: Bus;
  /** Aborted by a stop, and shortly before the deadline. */
  readonly signal: AbortSignal;
  /** Names what the model is shown if the call is cut short. */
  onTimeout(outputSoFar: () => string): void;
}

export type Output = Omit<ToolResult, "callId">;

export interface Tool {
  readonly definition: ToolDefinition;
  /** It changes nothing, so it may run beside other such calls. */
  readonly readOnly: boolean;
  /** It is read-only, and nobody outside Turnpike can observe a call. Only such a call may run before it is logged. */
  readonly local: boolean;
  /** It may run again after a crash. */
  readonly repeatable: boolean;
  /** Checks the arguments and returns the call, ready to start. Nothing takes effect before then. */
  prepare(input: object, context: ToolContext): () => Promise<Output>;
}

interface BuiltIn<Shape extends z.ZodRawShape> extends Partial<Pick<Tool, "readOnly" | "local" | "repeatable">> {
  readonly name: string;
  readonly description: string;
  readonly parameters: Shape;
  /** The message of whatever it throws is shown to the model. */
  run(input: z.output<z.ZodObject<Shape>>, context: ToolContext): Promise<string | Output>;
}

/** The tool's `name` is there for whoever needs no more, because reading its `definition` builds a JSON schema. */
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

/** Every request carries it, so it leaves out what tells a model nothing. */
function jsonSchemaOf(schema: z.ZodObject): string {
  return JSON.stringify(z.toJSONSchema(schema, { io: "input" }), (key, value) =>
    key === "$schema" || key === "additionalProperties" || value === Number.MAX_SAFE_INTEGER ? undefined : value,
  );
}
