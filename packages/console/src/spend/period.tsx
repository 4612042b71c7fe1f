import { useParameter } from "../ui/address.ts";
import { Segmented } from "../ui/controls.tsx";

const DAY_MS = 86_400_000;
/** A chart with more days than this has bars too thin to see. */
const MAX_CHART_DAYS = 190;

const dayText = (timeMs: number) => new Date(timeMs).toISOString().slice(0, 10);

/** The usual periods, each as "first..last" in UTC days. Budgets go by the calendar, so the first is this month. */
function presetsAt(nowMs: number) {
  const now = new Date(nowMs);
  const [year, month] = [now.getUTCFullYear(), now.getUTCMonth()];
  const range = (fromMs: number, toMs: number) => `${dayText(fromMs)}..${dayText(toMs)}`;
  return [
    { label: "This month", value: range(Date.UTC(year, month), Date.UTC(year, month + 1, 0)) },
    { label: "Last month", value: range(Date.UTC(year, month - 1), Date.UTC(year, month, 0)) },
    { label: "30 days", value: range(nowMs - 29 * DAY_MS, nowMs) },
  ];
}

/** Returns the first and last day that the URL selects, and the controls that change them. An empty day is no limit. */
export function useSpendPeriod() {
  const presets = presetsAt(Date.now());
  const [chosen, choose] = useParameter("period");
  const period = chosen || (presets[0]?.value ?? "");
  const [from = "", to = ""] = period.split("..");
  const dayField = (label: string, value: string, periodWith: (day: string) => string) => (
    <label className="field">
      {label}
      <input type="date" max="9999-12-31" value={value} onChange={({ target }) => choose(periodWith(target.value))} />
    </label>
  );
  return {
    from,
    to,
    presets: <Segmented label="Period" options={presets} value={period} onChange={choose} />,
    fields: (
      <>
        {dayField("First day", from, (day) => `${day}..${to}`)}
        {dayField("Last day", to, (day) => `${from}..${day}`)}
      </>
    ),
  };
}

/** The start of each day from one to another, or of only the latest ones if a chart cannot show them all. */
export function chartDays(from: string, to: string): number[] {
  const lastMs = Date.parse(to);
  const length = Math.min(MAX_CHART_DAYS, (lastMs - Date.parse(from)) / DAY_MS + 1);
  return Array.from({ length }, (_, index) => lastMs - (length - 1 - index) * DAY_MS);
}
