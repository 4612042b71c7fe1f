import { z } from "zod";
import { type ConfigProblem, named, section } from "../shapes.ts";
import { unknownName } from "../unknown-name.ts";

/** A name that a client sends as its model, such as "gpt-4.1", "openai/gpt-4.1" or "llama3.2:3b". */
export const clientModelName = z
  .string()
  .regex(/^[A-Za-z0-9][\w.:/@[\]-]{0,127}$/, "a model's name has up to 128 letters, digits and any of _ . : / @ [ ] -")
  .refine((name) => !name.startsWith("agent/"), 'a name that starts with "agent/" is that of a hosted agent');

/** A browser's `Origin` header is compared with this letter by letter, so any other spelling would never match. */
const origin = z.string().superRefine((text, context) => {
  const url = text.includes("*") ? null : URL.parse(text);
  const spelt = url?.host ? `${url.protocol}//${url.host}` : undefined;
  if (spelt === text) return;
  const message = spelt
    ? `a browser sends this origin as "${spelt}"`
    : 'expected one origin without wildcards, such as "https://app.example.com"';
  context.addIssue({ code: "custom", message });
});

/** An alias that ends in "*" stands for every name that starts as it does. */
const aliasName = z.string().superRefine((text, context) => {
  const message = clientModelName.safeParse(text.replace(/\*$/, "")).error?.issues[0]?.message;
  if (message) context.addIssue({ code: "custom", message });
});

export const gateway = section({
  /** From the model's name that a client sends to the plan that serves it. */
  aliases: named(z.string(), aliasName),
  /** The origins whose pages may call the paths under /v1/, and /mcp. */
  corsOrigins: z.array(origin).default([]),
}).prefault({});

export function* checkGateway(config: {
  gateway: z.output<typeof gateway>;
  plans: Record<string, unknown>;
}): Iterable<ConfigProblem> {
  const plans = Object.keys(config.plans);
  for (const [alias, plan] of Object.entries(config.gateway.aliases)) {
    const path = ["gateway", "aliases", alias];
    if (alias in config.plans) yield { path, message: "is the name of a plan, which the alias would hide" };
    if (!(plan in config.plans)) yield { path, message: unknownName("plan", plan, plans) };
  }
}
