import { z } from "zod";
import { type ConfigProblem, name, named, repeats, section } from "../shapes.ts";
import { callerLimits } from "./limits.ts";

export const keyRole = z.enum(["admin", "user", "viewer"], "expected admin, user or viewer").default("user");

export const keys = named(
  section({
    secret: z.string().min(1),
    tenant: name.default("default"),
    role: keyRole,
    ...callerLimits,
  }),
);

export type Keys = z.output<typeof keys>;

export function* checkKeys(config: { keys: Keys }): Iterable<ConfigProblem> {
  for (const [[key], [owner]] of repeats(Object.entries(config.keys), ([, { secret }]) => secret)) {
    yield { path: ["keys", key, "secret"], message: `is also the secret of "${owner}"` };
  }
  for (const [key, settings] of Object.entries(config.keys)) yield* checkSessions(["keys", key], settings);
}

/** For a key, a group's rule or a service account. */
export function* checkSessions(
  path: readonly PropertyKey[],
  { role, sessions }: Pick<Keys[string], "role" | "sessions">,
): Iterable<ConfigProblem> {
  if (role === "user" || sessions !== "own") return;
  yield { path: [...path, "sessions"], message: `has no effect, because the role ${role} sees all of its tenant's` };
}
