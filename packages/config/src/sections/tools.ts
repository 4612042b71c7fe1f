import { z } from "zod";
import { count, section } from "../shapes.ts";

export const agentTools = section({
  allow: z.array(z.string()).default([]),
  timeoutMs: count.default(120_000),
}).prefault({});
