import { createModels, type Models } from "@turnpike/models";
import type { ServiceContext } from "./service.ts";

const DAY_MS = 86_400_000;

/** Models whose cooldowns and rate limits all replicas share. */
export async function openModels({ config, bus }: ServiceContext): Promise<Models> {
  return createModels({ config, shared: await bus.keyValue("PROVIDERS", DAY_MS) });
}
