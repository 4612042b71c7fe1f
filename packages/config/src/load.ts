import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import JSON5 from "json5";
import { rememberWritten } from "./as-written.ts";
import { resolvePaths } from "./paths.ts";
import { reads, type ServiceName, standIn } from "./readers.ts";
import { refuseRepeatedKey } from "./repeated-key.ts";
import { type Config, crossCheck, schema } from "./schema.ts";
import { secretsIn } from "./secrets.ts";
import { type ConfigProblem, describeProblem } from "./shapes.ts";

/** Far more than any setting needs, and far less than would overflow the stack. */
const MAX_DEPTH = 100;

export type Environment = Readonly<Record<string, string | undefined>>;

/** Reads and parses a JSON5 file, without validating it against the schema. */
export async function readJson5(file: string): Promise<unknown> {
  try {
    const text = textOf(await readFile(file));
    const value: unknown = JSON5.parse(text);
    refuseRepeatedKey(text);
    return value;
  } catch (cause) {
    throw new TurnpikeError("invalid", "bad_config", `Cannot read ${file}: ${describeError(cause)}`, { cause });
  }
}

/** Windows PowerShell's `>` writes UTF-16, with a byte order mark. */
function textOf(bytes: Buffer): string {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`it is not valid ${encoding}; save it as UTF-8`);
  }
}

/** Loads and validates a config file. If `service` is given, only the variables that it reads have to be set. */
export async function loadConfig(file: string, env: Environment, service?: ServiceName): Promise<Config> {
  const config = parseConfig(await readJson5(file), env, file, service);
  resolvePaths(config, dirname(file));
  return config;
}

/** Fills in `${VAR}` and the defaults. Throws one error that lists the problems found, with their paths in `source`. */
export function parseConfig(
  written: unknown,
  env: Environment = {},
  source = "The config",
  service?: ServiceName,
): Config {
  const refuse = (problems: readonly ConfigProblem[]) => {
    const lines = problems.map((problem) => `  ${describeProblem(problem)}`);
    return new TurnpikeError("invalid", "bad_config", `${source} is not valid:\n${lines.join("\n")}`);
  };
  const unset: ConfigProblem[] = [];
  const values: string[] = [];
  const filled = fillVariables(written, [], (variable, path) => {
    const value = env[variable] ?? "";
    if (value) values.push(value);
    else if (service && !reads(service, path, written)) return undefined;
    else unset.push({ path, message: `the environment variable ${variable} is not set` });
    return value;
  });
  if (unset.length > 0) throw refuse(unset);
  const parsed = schema.safeParse(filled);
  if (!parsed.success) throw refuse(parsed.error.issues);
  const problems = crossCheck(parsed.data);
  if (problems.length > 0) throw refuse(problems);
  rememberWritten(parsed.data.agents, written);
  const { tools } = parsed.data;
  return { ...parsed.data, tools: { ...tools, mask: [...tools.mask, ...secretsIn(filled, values, env)] } };
}

/** Fills in the variables of a text from the config file. One that is not set stays as it is written. */
export function withVariables(text: string, env: Environment): string {
  return fillVariables(text, [], (variable) => env[variable] || `\${${variable}}`) as string;
}

/** Looks up a variable. Returns undefined if it is unset and this service does not need it. */
type Lookup = (variable: string, path: readonly PropertyKey[]) => string | undefined;

/**
 * Expands `${VAR}` in already parsed strings, so that a variable's value is never read as JSON5. `$${VAR}` is an escape
 * for the literal text `${VAR}`.
 */
function fillVariables(value: unknown, path: readonly PropertyKey[], lookup: Lookup): unknown {
  if (typeof value === "string") {
    let isWhole = true;
    const text = value.replace(/(\$?)\$\{([A-Za-z_]\w*)\}/g, (whole: string, escaped: string, variable: string) => {
      const found = escaped ? whole.slice(1) : lookup(variable, path);
      isWhole &&= found !== undefined;
      return found ?? "";
    });
    return isWhole ? text : standIn(path);
  }
  if (path.length > MAX_DEPTH) {
    const message = `The setting "${String(path[0])}" is nested more than ${MAX_DEPTH} levels deep.`;
    throw new TurnpikeError("invalid", "bad_config", message);
  }
  if (Array.isArray(value)) return value.map((item, index) => fillVariables(item, [...path, index], lookup));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, fillVariables(item, [...path, key], lookup)]),
  );
}
