import { z } from "zod";
import { count, section } from "../shapes.ts";

const DAY_MS = 86_400_000;

const approver = z
  .string()
  .trim()
  .regex(
    /^(requester$|[a-z][\w-]*:\S)/,
    'an approver is "key:NAME", "CHANNEL:USER_ID", "CHANNEL:role:ROLE_ID" or "requester", with the prefix in lower case',
  );

export const approval = section({
  /** Who may approve or deny a call, besides the tenant's admin keys. */
  by: z.array(approver).default([]),
  timeoutMs: count.max(30 * DAY_MS).default(DAY_MS),
}).prefault({});
