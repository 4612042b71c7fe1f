import { percent } from "@turnpike/client/units";
import type { ContextLoad } from "@turnpike/contracts/console_service";
import { compact, count } from "../ui/format.ts";
import { Meter } from "../ui/marks.tsx";

/** Two gauges: how full the model's context window is, and how close the history is to being summarised. */
export function ContextMeter(load: ContextLoad) {
  const { tokens, budgetTokens, historyTokens, maxHistoryTokens, historyMessages, maxHistoryMessages, summaryAt } =
    load;
  const ofTokens = historyTokens / Math.max(1, maxHistoryTokens);
  const ofMessages = historyMessages / maxHistoryMessages;
  const gauges = [
    {
      label: "Context",
      share: tokens / budgetTokens,
      reading: `${compact(tokens)} of ${compact(budgetTokens)} tokens`,
      hint: `The next request holds about ${count(tokens)} tokens, and the likely model takes ${count(budgetTokens)}.`,
    },
    {
      label: "History",
      share: Math.max(ofTokens, ofMessages),
      reading:
        ofTokens > ofMessages
          ? `${compact(historyTokens)} of ${compact(maxHistoryTokens)} tokens`
          : `${count(historyMessages)} of ${count(maxHistoryMessages)} messages`,
      mark: summaryAt,
      hint: summaryAt
        ? `Earlier turns are summarised at ${percent(summaryAt)}.`
        : "When it is full, the oldest turns are left out.",
    },
  ];
  return gauges.map(({ label, share, reading, mark, hint }) => (
    <div key={label} className="load" title={hint}>
      <span>
        <strong>{label}</strong> {reading}
      </span>
      <Meter share={share} mark={mark} tone={share >= (mark ?? 0.85) ? "warn" : "regular"} />
    </div>
  ));
}
