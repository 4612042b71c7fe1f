import { z } from "zod";
import { name, section } from "../shapes.ts";
import { toolPatterns } from "./tools.ts";

const names = z.array(name);

/** What a tenant's admins may build their own agents and plans with. */
export const allowance = section(
  {
    /** "provider" for all of a provider's models, "provider/model" for one, or "*" for all. */
    providers: z.array(z.string().regex(/^\*$|^[\w-]+(\/[^*]+)?$/, 'expected "provider", "provider/model" or "*"')),
    tools: toolPatterns.unwrap(),
    /** All the tools of these servers. */
    mcpServers: names,
    knowledge: names,
    workers: names,
    /** Besides "local". */
    deciders: names,
    maxAgents: z.int().min(0).max(1000),
    maxPlans: z.int().min(0).max(1000),
  },
  { example: '{ providers: ["anthropic"], tools: ["web_search"] }' },
).partial();

export type Allowance = Required<z.output<typeof allowance>>;
