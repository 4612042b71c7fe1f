import { z } from "zod";
import { count, named, section } from "../shapes.ts";

export const providers = named(
  section({
    protocol: z.enum(["openai-chat"]).optional(),
    baseUrl: z.url().optional(),
    apiKey: z.string().optional(),
    models: z.record(z.string(), section({ contextWindow: count.optional(), maxTokens: count.optional() })).optional(),
  }),
);

export type Providers = z.output<typeof providers>;

/** Why "provider/model" cannot be called, or undefined if it can. */
export function modelProblem(config: { providers: Providers }, model: string): string | undefined {
  const [provider = ""] = model.split("/");
  return config.providers[provider] ? undefined : `unknown provider "${provider}"`;
}
