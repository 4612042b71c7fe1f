import { useParameter } from "./address.ts";
import { Segmented } from "./controls.tsx";

const DAY_MS = 86_400_000;
const LENGTHS = [7, 30, 90];

/** The last few UTC days, as the address chooses them, and the control that does so. */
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
