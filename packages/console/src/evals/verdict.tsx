import type { EvalRun } from "@turnpike/contracts/eval";
import { words } from "../ui/format.ts";
import { Badge, type Tone } from "../ui/marks.tsx";

const TONES: Readonly<Record<string, Tone>> = {
  ...{ passed: "good", regressed: "bad", inconclusive: "warn" },
  ...{ better: "good", worse: "bad", missing: "warn" },
};

/** How often a run that is going is read again. */
export const PROGRESS_MS = 1000;

/** The tone of a run's verdict or of a step's outcome. */
export const toneOfVerdict = (verdict: string): Tone => TONES[verdict] ?? "plain";

export function RunBadge({ status, comparison }: Pick<EvalRun, "status" | "comparison">) {
  const said = status === "completed" && comparison ? comparison.verdict : status;
  return <Badge tone={status === "failed" ? "warn" : toneOfVerdict(said)}>{words(said)}</Badge>;
}
