import type { ToolJob } from "@turnpike/contracts/work";
import type { Bus, Span } from "@turnpike/log";

/** In OpenTelemetry's GenAI conventions, without the arguments or the result. */
export function startToolSpan({ nats }: Bus, { agent, call }: ToolJob): Span | undefined {
  return nats.tracer?.start(`execute_tool ${call?.name}`, "internal", {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.agent.name": agent,
    "gen_ai.tool.name": call?.name,
    "gen_ai.tool.call.id": call?.id,
  });
}
