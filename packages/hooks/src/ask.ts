import type { Hook } from "@turnpike/config";
import { z } from "zod";

const answer = z.looseObject({
  action: z.enum(["continue", "modify", "deny", "abort"]),
  reason: z.string().nullish(),
});

/** Posts to a hook. Throws unless it gives a clear answer in time, since anything else might have meant "deny". */
export async function ask(hook: Hook, body: object, signal: AbortSignal | undefined): Promise<z.output<typeof answer>> {
  const timeout = AbortSignal.timeout(hook.timeoutMs);
  const headers = new Headers(hook.headers);
  headers.set("content-type", "application/json");
  const response = await fetch(hook.url, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
    redirect: "error",
    signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`it answered with HTTP ${response.status}`);
  return response.status === 204 ? { action: "continue" } : answer.parse(JSON.parse(text));
}
