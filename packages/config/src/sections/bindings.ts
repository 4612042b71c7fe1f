import { z } from "zod";
import { type ConfigProblem, name, named, repeats, section } from "../shapes.ts";
import { unknownName } from "../unknown-name.ts";
import type { Agents } from "./agents.ts";

/** An id on a chat platform. Telegram's are often written as numbers. Discord's must be quoted to avoid rounding. */
export const platformId = z.union([z.string().trim().min(1), z.int().transform(String)], "expected an id in quotes");

export const bindings = z
  .array(
    section({
      agentId: name,
      match: section({
        channel: z.string().trim().toLowerCase().min(1),
        accountId: platformId.optional(),
        peer: section({
          kind: z.preprocess((kind) => (kind === "dm" ? "direct" : kind), z.enum(["direct", "group", "channel"])),
          id: platformId,
        }).optional(),
        guildId: platformId.optional(),
        roles: z.array(platformId).min(1).optional(),
        teamId: platformId.optional(),
      }),
    }),
  )
  .default([]);

/** One person's user ids on several channels, as "channel:id". */
export const identities = named(
  z.array(
    z
      .string()
      .trim()
      .regex(/^[^:\s]+:\S+$/, 'expected "channel:id", such as "telegram:1001"')
      .transform((link) => link.replace(/^[^:]+/, (channel) => channel.toLowerCase()))
      .refine((link) => !link.startsWith("api:"), "an API caller names its own sessions, so it cannot be linked"),
  ),
);

export function* checkBindings(config: {
  bindings: z.output<typeof bindings>;
  identities: z.output<typeof identities>;
  agents: Agents;
}): Iterable<ConfigProblem> {
  for (const [index, { agentId }] of config.bindings.entries()) {
    if (config.agents[agentId]) continue;
    yield { path: ["bindings", index, "agentId"], message: unknownName("agent", agentId, Object.keys(config.agents)) };
  }
  const links = Object.entries(config.identities).flatMap(([person, own]) =>
    own.map((link, index) => ({ person, link, index })),
  );
  for (const [{ person, link, index }, first] of repeats(links, ({ link }) => link)) {
    yield { path: ["identities", person, index], message: `"${link}" already belongs to "${first.person}"` };
  }
}
