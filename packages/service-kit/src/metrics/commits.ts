import { type Event, Status } from "@turnpike/contracts/event";
import type { Bus } from "@turnpike/event-store";
import { Counter, type Registry } from "prom-client";

const STATUS_LABELS: Partial<Record<Status, string>> = {
  [Status.COMPLETED]: "completed",
  [Status.FAILED]: "failed",
  [Status.STOPPED]: "stopped",
  [Status.REFUSED]: "refused",
};

/** Counts what this process commits. Only one replica wins each commit, so sums over replicas count it once. */
export function countCommits(registry: Registry, { log }: Bus): void {
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ name: `turnpike_${name}_total`, help, labelNames, registers: [registry] });
  const turns = counter("turns", "Turns that have ended.", "status");
  const decisions = counter("decisions", "Model decisions.", "plan", "group", "reason");
  const toolResults = counter("tool_results", "Results of tool calls.", "outcome");
  const summaries = counter("summaries", "Compactions that have ended.", "outcome");
  // Start these series at zero. A series that first appears with a failure shows no increase, so no alert would fire.
  for (const status of ["completed", "failed"]) turns.inc({ status }, 0);

  function count({ kind }: Event): void {
    if (kind?.$case === "turnFinished") turns.inc({ status: STATUS_LABELS[kind.value.status] });
    else if (kind?.$case === "summaryEnded") summaries.inc({ outcome: kind.value.failure ? "error" : "ok" });
    else if (kind?.$case === "stageDecided" && kind.value.decision) {
      const { plan, group, reason } = kind.value.decision;
      decisions.inc({ plan, group, reason });
    } else if (kind?.$case === "nodeAdded") {
      for (const { kind: part } of kind.value.message?.parts ?? []) {
        if (part?.$case === "toolResult") toolResults.inc({ outcome: part.value.isError ? "error" : "ok" });
      }
    }
  }
  log.onAppend(({ events }) => events.forEach(count));
}
