import { z } from "zod";
import { name, named, type Problem, section } from "../shapes.ts";

export const keyRole = z.enum(["admin", "user", "viewer"]).default("user");

export const keys = named(
  section({
    secret: z.string().min(1),
    tenant: name.default("default"),
    role: keyRole,
  }),
);

export type Keys = z.output<typeof keys>;

export function* checkKeys(config: { keys: Keys }): Iterable<Problem> {
  const owners = new Map<string, string>();
  for (const [key, { secret }] of Object.entries(config.keys)) {
    const owner = owners.get(secret);
    if (owner) yield { path: ["keys", key, "secret"], message: `is also the secret of "${owner}"` };
    owners.set(secret, key);
  }
}
