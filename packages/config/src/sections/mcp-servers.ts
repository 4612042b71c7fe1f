import { z } from "zod";
import { type ConfigProblem, count, httpUrl, named, section } from "../shapes.ts";
import { toolPatterns } from "./tools.ts";

/** A map of strings. Numbers and booleans are converted, because people write ports and flags without quotes. */
export const textByName = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));

const mcpServer = section({
  command: z.string().min(1).optional(),
  args: z.array(z.string()).optional(),
  env: textByName.optional(),
  cwd: z.string().min(1).optional(),
  url: httpUrl.optional(),
  headers: textByName.optional(),
  /** Tools that may run again after a crash, besides those whose annotations say so. */
  repeatable: toolPatterns,
  /** Whether each tenant or each session gets its own connection, and so its own state on the server. */
  per: z.enum(["tenant", "session"]).default("tenant"),
  connectTimeoutMs: count.default(15_000),
})
  .refine(({ command, url }) => (command === undefined) !== (url === undefined), 'give either "command" or "url"')
  .refine(({ url, args, env, cwd }) => !(url && (args || env || cwd)), '"args", "env" and "cwd" go with "command"')
  .refine(({ command, headers }) => !(command && headers), '"headers" goes with "url"');

export const mcpServers = named(mcpServer);

export type McpServer = z.output<typeof mcpServer>;

export function* checkMcpServers(config: { mcpServers: Record<string, McpServer> }): Iterable<ConfigProblem> {
  for (const name of Object.keys(config.mcpServers)) {
    if (!/__|_$/.test(name)) continue;
    const message = 'its tools are named "<server>__<tool>", so its name cannot hold "__" or end in "_"';
    yield { path: ["mcpServers", name], message };
  }
}
