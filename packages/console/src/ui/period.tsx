import { useParameter } from "./address.ts";
import { Segmented } from "./controls.tsx";

const DAY_MS = 86_400_000;
const LENGTHS = [7, 30, 90];

/** Returns the period that the URL selects, as the last 7, 30 or 90 UTC days, and the control that changes it. */
export function usePeriod() {
  const [chosen, choose] = useParameter("days");
  const length = LENGTHS.find((days) => days === Number(chosen)) ?? 7;
  const sinceMs = (Math.floor(Date.now() / DAY_MS) - length + 1) * DAY_MS;
  const options = LENGTHS.map((days) => ({ value: String(days), label: `${days} days` }));
  return {
    sinceMs,
    days: Array.from({ length }, (_, index) => sinceMs + index * DAY_MS),
    control: <Segmented label="Period" options={options} value={String(length)} onChange={choose} />,
  };
}
