import { z } from "zod";
import { unknownName } from "./unknown-name.ts";

/** An object whose unknown keys are errors that name the nearest known one. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => unknownName("key", key, known)).join(" ")
        : undefined,
  });
}

/** The name of a tenant, agent, plan and the like. It is safe in a NATS subject, a URL and a file name. */
export const name = z
  .string()
  .regex(/^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/, "a name has up to 64 letters, digits, hyphens and underscores");

/** Entries by name. The result has no prototype, so looking up a name that a caller sent finds only entries. */
export function named<Entry extends z.ZodType>(entry: Entry) {
  return z
    .record(name, entry, { error: (issue) => (issue.code === "invalid_key" ? issue.issues[0]?.message : undefined) })
    .transform((entries): Record<string, z.output<Entry>> => Object.setPrototypeOf(entries, null))
    .prefault({});
}

export const count = z.int().positive();

export const httpUrl = z.url({ protocol: /^https?$/, error: "expected an http or https address" });

/** A fault that only shows when sections are read together, such as a name that refers to nothing. */
export interface ConfigProblem {
  readonly path: readonly PropertyKey[];
  readonly message: string;
}

export function describeProblem({ path, message }: ConfigProblem): string {
  return `${z.core.toDotPath(path) || "(top level)"}: ${message}`;
}
/** Each item whose value an earlier one has too, with the first that has it. */
export function* repeats<Item>(items: Iterable<Item>, read: (item: Item) => string): Iterable<[Item, first: Item]> {
  for (const [first, ...later] of Map.groupBy(items, read).values()) {
    if (first) for (const item of later) yield [item, first];
  }
}
